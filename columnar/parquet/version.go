package parquet

import (
	"hash/maphash"
	"io/fs"
	"os"
	"time"
)

// A file's times move in ticks, so a second write within one leaves them as they are.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second // where times are whole seconds
)

var footerSeed = maphash.MakeSeed()

// Version identifies what a file held when it was opened.
type Version struct {
	info   fs.FileInfo
	opened time.Time // just before info was read
	footer uint64
}

// Version tells this file from other files, and from itself before and after a change.
func (f *File) Version() Version { return f.version }

// Lasts reports whether the file is sure to be in a later version as it was in v.
func (v Version) Lasts(later Version) bool {
	changed, tick := changeTime(v.info), fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	return v.opened.Sub(changed).Abs() >= tick && changed.Equal(changeTime(later.info)) && v.footer == later.footer &&
		os.SameFile(v.info, later.info) && v.info.Size() == later.info.Size() && v.info.ModTime().Equal(later.info.ModTime())
}
