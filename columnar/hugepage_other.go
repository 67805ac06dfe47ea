//go:build unix && !linux

package columnar

func preferHugePages([]byte) {}
