package catalog

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
	"github.com/volleysql/volley/columnar/table"
)

// Each table holds pooled memory, so the pool's check at the end also checks the references.
func TestSnapshotsAgainstMaps(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(1, 2)), columnartest.Pool(t)
	fields := []columnar.Field{{Name: "x", Type: columnar.TypeDouble}}
	v := columnar.NewScratch(new(columnar.Lease)).Repeat(columnar.DoubleValue(1), 500)
	empty := table.New(pool, fields)
	defer empty.Release()

	catalogs, models := []*Catalog{New()}, []map[string]*Entry{{}}
	for range 1000 {
		from := max(len(catalogs)-1-r.IntN(2), 0)
		c, model, name := catalogs[from], maps.Clone(models[from]), "t"+strconv.Itoa(r.IntN(100))
		w := table.NewWriter(pool, fields)
		if err := w.Append(&columnar.Batch{Len: v.Len, Cols: []columnar.Column{{Vec: v}}}); err != nil {
			t.Fatal(err)
		}
		data := empty.Append(w)
		edit := Edit{Old: model[name], New: &Entry{Name: name, Data: data}}
		if model[name] = edit.New; r.IntN(3) == 0 {
			edit.New = nil
			delete(model, name)
		}
		if conflict := c.Conflict(edit); conflict != "" {
			t.Fatalf("a conflict over %s", conflict)
		}
		catalogs, models = append(catalogs, c.Apply(edit)), append(models, model)
		data.Release()
	}
	for _, i := range r.Perm(len(catalogs)) {
		if got, want := catalogs[i].Names(), slices.Sorted(maps.Keys(models[i])); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for name, want := range models[i] {
			if catalogs[i].Lookup(strings.ToUpper(name)) != want {
				t.Fatalf("snapshot %d has the wrong %s", i, name)
			}
		}
		catalogs[i].Release()
	}
}
