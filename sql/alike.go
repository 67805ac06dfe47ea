package sql

import (
	"reflect"
	"slices"
	"strings"
)

// Alike reports whether two expressions are written the same, apart from their places, their
// spacing and the case of their names.
func Alike(a, b Expr) bool { return alike(reflect.ValueOf(a), reflect.ValueOf(b)) }

func alike(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return alike(a.Elem(), b.Elem())
	case reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !alike(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	case reflect.Struct:
		return alikeStructs(a, b)
	}
	return a.Equal(b)
}

func alikeStructs(a, b reflect.Value) bool {
	switch x := a.Interface().(type) {
	case Place:
		return true
	case Ident:
		return strings.EqualFold(x.Name, b.Interface().(Ident).Name)
	case ColumnRef:
		return slices.EqualFunc(x.Parts, b.Interface().(ColumnRef).Parts, strings.EqualFold)
	case SelectItem:
		y := b.Interface().(SelectItem)
		return Alike(x.Expr, y.Expr) && strings.EqualFold(x.Alias.Name, y.Alias.Name)
	}
	for i := range a.NumField() {
		if !alike(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}
