package volley_test

import (
	"slices"
	"testing"

	"github.com/volleysql/volley"
)

func TestFormattersUseTheConnectionsZone(t *testing.T) {
	db, err := volley.Open(volley.Config{})
	check(t, err)
	defer db.Close()
	conn := db.Connect()
	defer conn.Close()
	const noon = "SELECT TIMESTAMPTZ '2024-07-01 12:00:00+00';"
	var got []string
	for result, err := range conn.Run(t.Context(), noon+"SET TimeZone = 'Europe/Paris';"+noon) {
		if check(t, err); result.Fields != nil {
			record, err := result.Next()
			check(t, err)
			got = append(got, string(result.Formatters(record)[0].Append(nil, 0)))
		}
	}
	if want := []string{"2024-07-01 12:00:00+00", "2024-07-01 14:00:00+02"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
