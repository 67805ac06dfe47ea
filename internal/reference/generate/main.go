// Command generate writes the list of functions to the file that its argument names.
package main

import (
	"log"
	"os"

	"github.com/volleysql/volley/internal/reference"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(reference.Functions()), 0o644); err != nil {
		log.Fatal(err)
	}
}
