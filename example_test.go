package volley_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/volleysql/volley"
)

func Example() {
	db, err := sql.Open("volley", "")
	if err != nil {
		panic(err)
	}
	defer func() { _ = db.Close() }()

	rows, err := db.Query(`
		SELECT category, max(price) FROM 'examples/products.parquet'
		WHERE price < ? GROUP BY category ORDER BY category`, 1000)
	if err != nil {
		panic(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var category, price string
		if err := rows.Scan(&category, &price); err != nil {
			panic(err)
		}
		fmt.Println(category, price)
	}
	if err := rows.Err(); err != nil {
		panic(err)
	}
	// Output:
	// Accessories 72.00
	// Bikes 899.00
	// Parts 48.00
}

func ExampleError() {
	db, err := sql.Open("volley", "")
	if err != nil {
		panic(err)
	}
	defer func() { _ = db.Close() }()

	_, err = db.Exec("SELECT cty FROM 'examples/stores.parquet'")
	if e, ok := errors.AsType[*volley.Error](err); ok {
		fmt.Println(e.Kind == volley.NameError, e.Line, e.Column)
	}
	// Output: true 1 8
}

func ExampleConn_Run() {
	db, err := volley.Open(volley.Config{})
	if err != nil {
		panic(err)
	}
	defer db.Close()
	conn := db.Connect()
	defer conn.Close()

	script := "CREATE TABLE t AS SELECT * FROM range(3) r(i); SELECT i * 1.5 AS x FROM t"
	for result, err := range conn.Run(context.Background(), script) {
		if err != nil {
			panic(err)
		}
		for {
			record, err := result.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				panic(err)
			}
			x := result.Formatters(record)[0]
			for row := range int(record.NumRows()) {
				fmt.Printf("%s = %s\n", record.ColumnName(0), x.Append(nil, row))
			}
		}
	}
	// Output:
	// x = 0.0
	// x = 1.5
	// x = 3.0
}
