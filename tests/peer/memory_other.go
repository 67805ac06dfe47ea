//go:build !linux && !darwin

package main

// peakMemory is measured only on Linux and macOS.
func peakMemory() int64 { return 0 }
