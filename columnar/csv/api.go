// Package csv reads delimited text files as a [columnar.Source].
package csv

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/internal/sqlerr"
)

func errUnsupported() error {
	return sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "reading CSV is not supported")
}

// Options says what the user knows of a file. The zero value detects everything. Options compare with ==.
type Options struct{}

// Set sets the option of read_csv with the given name.
func (o *Options) Set(string, columnar.Value) error { return errUnsupported() }

// Layout is what a survey found. It never changes.
type Layout struct{}

// Survey reads the whole file at path once, to settle its dialect, types and splits.
func Survey(string, Options, hashtable.Workers) (*Layout, error) { return nil, errUnsupported() }

// File is an open CSV file.
type File struct{ columnar.Source }

// Open opens the file at path, of which l is the survey.
func Open(string, *Layout) (*File, error) { return nil, errUnsupported() }

// Close closes the file, which its readers must be done with.
func (f *File) Close() error { return nil }
