package main

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

// workerCommand starts a child process that runs one engine, so that its peak
// memory is its own and a crash ends nothing else. The child reads a job and
// then queries from its input, and writes a reply to each.
const workerCommand = "worker"

type job struct {
	Config     config
	CPUProfile string
}

type reply struct {
	Answer  answer
	Elapsed time.Duration // of the query, or of loading
	Peak    int64         // resident bytes; zero if the system does not tell
	Err     string
}

func serve(ctx context.Context) (err error) {
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a stray print must not garble the replies
	send := func(a answer, elapsed time.Duration, err error) error {
		r := reply{Answer: a, Elapsed: elapsed, Peak: peakMemory()}
		if err != nil {
			r.Err = err.Error()
		}
		return out.Encode(r)
	}

	var j job
	if err := in.Decode(&j); err != nil {
		return err
	}
	runtime.GOMAXPROCS(j.Config.Threads) // Go's collector gets no extra cores either
	start := time.Now()
	db, loadErr := open(ctx, j.Config)
	if err := send(answer{}, time.Since(start), loadErr); err != nil || loadErr != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()

	if j.CPUProfile != "" {
		file, createErr := os.Create(j.CPUProfile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	for {
		var text string
		if err := in.Decode(&text); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if j.Config.Source == parquet { // a new database has nothing cached from the last run
			if err := db.close(); err != nil {
				return err
			}
			fresh, err := open(ctx, j.Config)
			if err != nil {
				return err
			}
			db = fresh
		}
		if err := send(db.query(ctx, text)); err != nil {
			return err
		}
	}
}
