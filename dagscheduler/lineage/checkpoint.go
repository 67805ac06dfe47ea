package lineage

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

const unfinishedSuffix = ".tmp"

// savedPartition is a file of gob-encoded elements.
type savedPartition struct {
	path     string
	elements int
	checksum uint32
}

// Checkpoint saves each partition of parent to a file when an action first computes it, and
// reads it from there. Once all are saved the lineage is cut: parent, and the memory of its
// shuffles, are let go, so a file that is damaged or gone fails the action. The files last until
// the runner is closed. Elements pass through encoding/gob, which omits unexported fields.
func Checkpoint[T any](r *Runner, parent *dagscheduler.RDD[T]) *dagscheduler.RDD[T] {
	link, saved := dagscheduler.NewLink(parent), newShelf[savedPartition](parent.Partitions())
	return newRDD("Checkpoint", parent.Partitions(), func(out *outlet[T], partition int) error {
		// The link is read first, since it is cut only when every partition is there.
		if source := link.Parent(); source != nil && saved.slots[partition].Load() == nil {
			file, err := save(r, out.task, source, partition)
			if err != nil {
				return err
			}
			if !saved.put(partition, file) {
				_ = os.Remove(file.path) // another task was first; failing this, Close removes it
			}
			if saved.isFull() {
				link.Cut()
			}
		}
		return load(saved.slots[partition].Load(), out.emit)
	}, link)
}

func fileError(verb string, err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "cannot %s a checkpoint: %w", verb, err)
}

// save writes a private file, which gets its name only when it is whole.
func save[T any](r *Runner, task *dagscheduler.Task, source *dagscheduler.RDD[T], partition int) (*savedPartition, error) {
	dir, err := r.checkpointDir()
	if err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(dir, "partition-*"+unfinishedSuffix)
	if err != nil {
		return nil, fileError("write", err)
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // for a failure or a panic
	file, sum := &savedPartition{path: strings.TrimSuffix(f.Name(), unfinishedSuffix)}, crc32.NewIEEE()
	buffered := bufio.NewWriter(io.MultiWriter(f, sum))
	encoder := gob.NewEncoder(buffered)
	if err := source.Compute(task, partition, func(element T) error {
		file.elements++
		return fileError("write", encoder.Encode(&element))
	}); err != nil {
		return nil, err
	}
	if err := cmp.Or(buffered.Flush(), f.Close()); err != nil {
		return nil, fileError("write", err)
	}
	file.checksum = sum.Sum32()
	return file, fileError("write", os.Rename(f.Name(), file.path))
}

// load verifies the whole file before it decodes any of it.
func load[T any](file *savedPartition, emit func(T) error) error {
	f, err := os.Open(file.path)
	if err != nil {
		return fileError("read", err)
	}
	defer func() { _ = f.Close() }() // it was only read
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, f)
	if err == nil && sum.Sum32() != file.checksum {
		err = errors.New(file.path + " is damaged: its checksum does not match")
	}
	if err != nil {
		return fileError("read", err)
	}
	decoder := gob.NewDecoder(io.NewSectionReader(f, 0, size))
	for range file.elements {
		var element T
		if err := decoder.Decode(&element); err != nil {
			return fileError("read", err)
		}
		if err := emit(element); err != nil {
			return err
		}
	}
	return nil
}
