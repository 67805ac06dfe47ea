package sql

import "strconv"

// twoWordTypes maps the types that are spelled with two words to their one-word names.
var twoWordTypes = map[[2]string]string{
	{"double", "precision"}:  "double",
	{"character", "varying"}: "varchar",
	{"nchar", "varying"}:     "varchar",
	{"char", "varying"}:      "varchar",
}

// seesTypedLiteral reports whether a type and a string are next, as in DATE '2020-01-01'.
func (c *cursor) seesTypedLiteral() bool {
	i := c.at + 1
	if twoWordTypes[[2]string{c.key(), c.token(i).key()}] != "" {
		i++
	}
	if c.has(i, "(") {
		i = c.after(i)
	}
	if c.has(i, "with", "time", "zone") || c.has(i, "without", "time", "zone") {
		i += 3
	}
	return c.token(i).kind == stringToken
}

func (c *cursor) typeName() TypeName {
	start := c.at
	typ := TypeName{Place: c.place(), Name: lowerASCII(c.peek(0).text)}
	if name := twoWordTypes[[2]string{c.key(), c.peek(1).key()}]; name != "" {
		typ.Name = name
		c.at++
	} else if !c.peek(0).isName() && !c.sees("binary") && !c.sees("union", "(") {
		c.unexpected("a type")
	}
	c.at++
	if c.accept("(") {
		for ok := true; ok; ok = c.accept(",") {
			n, err := strconv.ParseInt(c.peek(0).text, 10, 32)
			if c.peek(0).kind != integerToken || err != nil {
				c.refuseAt(start, "the type "+c.spelling(start)+" with these parameters")
			}
			typ.Modifiers = append(typ.Modifiers, int(n))
			c.at++
		}
		c.expect(")")
	}
	switch typ.Name {
	case "time", "timestamp":
		if !c.accept("without", "time", "zone") && c.accept("with", "time", "zone") {
			typ.Name += "tz"
		}
	case "interval":
		if _, ok := intervalUnitOf(c.key()); ok {
			c.refuse("an INTERVAL type with a unit")
		}
	}
	dimensions := c.at
	for c.accept("[", "]") {
		if c.at-dimensions > 2*MaxDepth {
			c.tooDeep(c.at)
		}
		typ.Name += "[]"
	}
	return typ
}
