// Package tests holds the SQL scripts and the end-to-end tests. README.md gives the scripts' format.
package tests
