//go:build !amd64 || purego

package snappy

func canGroup() bool { return false }

func decodeGroups(_, _ []byte, written, read int) (newWritten, newRead int) { return written, read }
