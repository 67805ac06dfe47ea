// Command generate writes the sample files of a made-up chain of bicycle shops. It is seeded, so
// every run gives the same rows. From the repository's root:
//
//	go run ./examples/generate
package main

import (
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/parquet-go/parquet-go"
)

type store struct {
	ID      int32  `parquet:"store_id"`
	City    string `parquet:"city"`
	Country string `parquet:"country"`
}

type product struct {
	ID       int32  `parquet:"product_id"`
	Name     string `parquet:"name"`
	Category string `parquet:"category"`
	Cents    int64  `parquet:"price,decimal(2:10)"`
}

type order struct {
	ID        int64  `parquet:"order_id,delta"`
	Day       int32  `parquet:"ordered_on,date,dict"`
	StoreID   int32  `parquet:"store_id,dict"`
	ProductID int32  `parquet:"product_id,dict"`
	Quantity  int32  `parquet:"quantity,dict"`
	Coupon    string `parquet:"coupon,optional,dict"` // empty is written as NULL
}

var stores = []store{
	{1, "Utrecht", "Netherlands"}, {2, "Groningen", "Netherlands"}, {3, "Münster", "Germany"},
	{4, "Freiburg", "Germany"}, {5, "Leipzig", "Germany"}, {6, "Aarhus", "Denmark"}, {7, "Odense", "Denmark"},
}

var products = []product{
	{1, "City bike", "Bikes", 649_00}, {2, "Folding bike", "Bikes", 899_00}, {3, "Cargo bike", "Bikes", 2150_00},
	{4, "Inner tube", "Parts", 6_50}, {5, "Chain", "Parts", 24_95}, {6, "Brake pads", "Parts", 12_40},
	{7, "Tyre", "Parts", 34_90}, {8, "Saddle", "Parts", 48_00}, {9, "Bell", "Accessories", 9_99},
	{10, "Lock", "Accessories", 54_50}, {11, "Lights", "Accessories", 29_95}, {12, "Pannier", "Accessories", 72_00},
}

func orders(n int) []order {
	r := rand.New(rand.NewPCG(2025, 1))
	newYear := int32(time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60))
	coupons := []string{"WELCOME", "STUDENT", "", "", "", "", "", "", "", ""}
	rows := make([]order, n)
	for i := range rows {
		// The greater of two draws makes bikes rare, and the lesser makes the first stores busy.
		item := products[max(r.IntN(len(products)), r.IntN(len(products)))]
		shop := stores[min(r.IntN(len(stores)), r.IntN(len(stores)))]
		quantity := int32(1)
		if item.Category != "Bikes" {
			quantity += r.Int32N(3)
		}
		rows[i] = order{int64(i + 1), newYear + int32(i*365/n), shop.ID, item.ID, quantity, coupons[r.IntN(len(coupons))]}
	}
	return rows
}

func main() {
	dir := flag.String("dir", "examples", "the folder to write to")
	flag.Parse()
	snappy := parquet.Compression(&parquet.Snappy)
	if err := errors.Join(
		parquet.WriteFile(filepath.Join(*dir, "stores.parquet"), stores, snappy),
		parquet.WriteFile(filepath.Join(*dir, "products.parquet"), products, snappy),
		parquet.WriteFile(filepath.Join(*dir, "orders.parquet"), orders(5000), snappy),
	); err != nil {
		log.Fatal(err)
	}
}
