package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/volleysql/volley"
)

// shell runs statements on one connection and prints their results.
type shell struct {
	conn           *volley.Conn
	format         format
	stdout, stderr io.Writer
}

// terminal is the file behind a stream if that is a terminal, and otherwise nil.
func terminal[Stream any](stream Stream) *os.File {
	if f, ok := any(stream).(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

// runScript stops at the first error.
func (s *shell) runScript(ctx context.Context, script string) error {
	out := &output{to: s.stdout, terminal: terminal(s.stdout) != nil, progress: &progressLine{conn: s.conn, screen: terminal(s.stderr)}}
	defer out.progress.stop()
	started := time.Now()
	out.progress.start(started)
	for result, err := range s.conn.Run(ctx, script) {
		if err != nil {
			return err
		}
		rows := result.RowsAffected
		if result.Fields != nil {
			if rows, err = s.format(out, result); err != nil {
				return err
			}
		}
		out.progress.stop()
		if out.terminal && out.progress.screen != nil {
			_, _ = fmt.Fprintln(s.stderr, summary(result, rows, time.Since(started)))
		}
		started = time.Now()
		out.progress.start(started)
	}
	return nil
}

func summary(result *volley.Result, rows int64, elapsed time.Duration) string {
	took := fmt.Sprintf("%.1f ms", elapsed.Seconds()*1000)
	if elapsed >= time.Second {
		took = fmt.Sprintf("%.2f s", elapsed.Seconds())
	}
	switch {
	case result.Fields == nil && rows > 0:
		return fmt.Sprintf("%s changed in %s", countOfRows(rows), took)
	case result.Fields == nil || result.Plan:
		return "Done in " + took
	}
	return fmt.Sprintf("%s in %s", countOfRows(rows), took)
}

func countOfRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}

// errOutputClosed says that the reader of standard output has gone, as head does when it has enough.
var errOutputClosed = errors.New("the output is closed")

// output is where results go. It takes the progress line away before it writes, because even
// what goes into a pipe may come out on the same screen.
type output struct {
	to       io.Writer
	terminal bool
	progress *progressLine
}

func (o *output) write(text []byte) error {
	o.progress.stop()
	switch _, err := o.to.Write(text); {
	case err == nil:
		return nil
	case isClosedPipe(err):
		return errOutputClosed
	default:
		return fmt.Errorf("cannot write the result: %w", err)
	}
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows has no EPIPE of its own
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
