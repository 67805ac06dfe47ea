package sql

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

var enumNames = map[reflect.Type][]string{
	reflect.TypeFor[FrameUnit]():       {"rows", "range", "groups"},
	reflect.TypeFor[BoundKind]():       {"unbounded-preceding", "preceding", "current-row", "following", "unbounded-following"},
	reflect.TypeFor[NullOrder]():       {"", "first", "last"},
	reflect.TypeFor[SubqueryKind]():    {"scalar", "exists", "any", "all"},
	reflect.TypeFor[Materialization](): {"", "materialized", "not-materialized"},
	reflect.TypeFor[GroupKind]():       {"", "rollup", "cube", "sets"},
	reflect.TypeFor[SetOp]():           {"union", "intersect", "except"},
	reflect.TypeFor[JoinKind]():        {"inner", "left", "right", "full", "cross", "semi", "anti"},
	reflect.TypeFor[TransactionKind](): {"begin", "commit", "rollback"},
	reflect.TypeFor[LiteralKind]():     {"null", "bool", "integer", "decimal", "float", "string"},
}

// A printer shows a tree. It works by reflection, so that no field can escape the tests.
type printer struct {
	detailed bool // also show each node's place and each select item's text
}

func (p printer) show(node any) string { return p.value(reflect.ValueOf(node)) }

func (p printer) value(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return ""
		}
		return p.value(v.Elem())
	case reflect.Slice:
		if v.Len() == 0 {
			return ""
		}
		items := make([]string, v.Len())
		for i := range items {
			items[i] = p.value(v.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case reflect.Struct:
		text := p.structure(v)
		if node, ok := v.Interface().(Node); ok && p.detailed && text != "" {
			return fmt.Sprintf("%s@%d", text, node.Position())
		}
		return text
	case reflect.Uint8:
		return enumNames[v.Type()][v.Uint()]
	case reflect.Bool:
		if !v.Bool() {
			return ""
		}
	}
	return fmt.Sprint(v.Interface())
}

func (p printer) structure(v reflect.Value) string {
	switch n := v.Interface().(type) {
	case Ident:
		return n.Name
	case ColumnRef:
		return strings.Join(n.Parts, "·")
	case TableName:
		return strings.TrimPrefix(n.Schema+"·"+n.Name, "·")
	case TypeName:
		return n.Name + p.show(n.Modifiers)
	case Literal:
		switch n.Kind {
		case StringLiteral:
			return fmt.Sprintf("%q", n.Text)
		case IntegerLiteral:
			return n.Text
		}
		return strings.TrimSuffix(p.show(n.Kind)+":"+n.Text, ":")
	case Call:
		parts := []string{n.Name}
		for _, arg := range n.Args {
			parts = append(parts, p.show(arg))
		}
		return "(" + strings.Join(append(parts, p.fields(v, "Name", "Args")...), " ") + ")"
	case SelectItem:
		if !p.detailed && n.Alias.Name == "" {
			return p.show(n.Expr)
		} else if !p.detailed {
			return p.show(n.Expr) + " as " + n.Alias.Name
		}
	case Query:
		if fields := p.fields(v); len(fields) == 1 && !p.detailed {
			return "<" + p.show(n.Body) + ">"
		}
	case Alias:
		return p.show(n.Name) + p.show(n.Columns)
	case TableRef:
		if n.Alias.Name.Name == "" {
			return p.show(n.TableName)
		}
	}
	return v.Type().Name() + "{" + strings.Join(p.fields(v), " ") + "}"
}

// fields shows the fields that are set, but for the place and those named.
func (p printer) fields(v reflect.Value, except ...string) (shown []string) {
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		if name == "Place" || slices.Contains(except, name) {
			continue
		}
		switch text := p.value(v.Field(i)); {
		case text == "":
		case v.Field(i).Kind() == reflect.Bool:
			shown = append(shown, name)
		default:
			shown = append(shown, name+"="+text)
		}
	}
	return shown
}
