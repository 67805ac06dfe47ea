// Command shell is Volley's SQL shell. Build it as volley:
//
//	go build -o volley ./cmd/shell
//
// It runs the SQL of -c, -f or standard input, or prompts for it on a terminal.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/volleysql/volley"
)

const usage = `Volley runs analytical SQL over files and in-memory tables.

Usage: volley [options]

  -c SQL           run these statements, separated by semicolons
  -f FILE          run the statements in a file
  --format FORMAT  print rows as table (the default) or csv
  --threads N      use N threads (default: one per processor)
  --help           show this text

-c and -f may be repeated, and run in order. With neither, volley runs the SQL
on standard input, or prompts for it if that is a terminal. An error stops a
script with exit status 1.

Example: volley -c "SELECT count(*) FROM 'orders.parquet'"
`

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe then shows as a failed write
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program. It returns the exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := execute(args, stdin, stdout, stderr)
	if err == nil || errors.Is(err, errOutputClosed) {
		return 0
	}
	printError(stderr, err)
	return 1
}

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	options, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, usage)
		return err
	} else if err != nil {
		return fmt.Errorf("%w; see volley --help", err)
	}
	db, err := volley.Open(options.config)
	if err != nil {
		return err
	}
	defer db.Close()
	conn := db.Connect()
	defer conn.Close()
	s := &shell{conn: conn, format: options.format, stdout: stdout, stderr: stderr}

	if options.scripts == nil {
		if keyboard := terminal(stdin); keyboard != nil {
			return s.interact(keyboard)
		}
		text, err := io.ReadAll(stdin)
		if err != nil {
			return fmt.Errorf("cannot read standard input: %w", err)
		}
		options.scripts = []script{{text: string(text)}}
	}
	for _, script := range options.scripts {
		if err := script.run(s); err != nil {
			return err
		}
	}
	return nil
}

type options struct {
	scripts []script
	format  format
	config  volley.Config
}

func parseOptions(args []string) (options, error) {
	o := options{format: printTable}
	flags := flag.NewFlagSet("volley", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("c", "", func(text string) error {
		o.scripts = append(o.scripts, script{text: text})
		return nil
	})
	flags.Func("f", "", func(path string) error {
		if path == "" {
			return errors.New("it needs a file's name")
		}
		o.scripts = append(o.scripts, script{path: path})
		return nil
	})
	flags.Func("format", "", func(name string) error {
		if o.format = formats[name]; o.format == nil {
			return errors.New("the formats are table and csv")
		}
		return nil
	})
	flags.IntVar(&o.config.Threads, "threads", 0, "")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q: give SQL with -c, or a file of it with -f", flags.Arg(0))
	}
	return o, nil
}

// script is SQL text, or the file that holds it.
type script struct{ text, path string }

func (c script) run(s *shell) error {
	if c.path != "" {
		text, err := os.ReadFile(c.path)
		if err != nil {
			return err
		}
		c.text = string(text)
	}
	err := s.runScript(context.Background(), strings.TrimPrefix(c.text, "\ufeff"))
	if err != nil && c.path != "" {
		return fileError{c.path, err}
	}
	return err
}
