package sql

// Cache is CACHE TABLE, or UNCACHE TABLE, of a view or else a file.
type Cache struct {
	Place
	Uncache bool
	Name    TableName
	File    *TableFile // in place of Name
}

func (*Cache) statement() {}

func (r *reader) cache(first int, uncache bool) Statement {
	if !r.accept("table") {
		r.refuseStatement(first)
	}
	cache := &Cache{Place: r.placeOf(first), Uncache: uncache}
	if t := r.peek(0); t.kind == stringToken {
		cache.File = &TableFile{Place: r.place(), Path: t.text}
		r.at++
	} else {
		cache.Name = r.tableName()
	}
	if r.sees("as") && !uncache {
		r.refuse("CACHE TABLE AS")
	}
	return cache
}
