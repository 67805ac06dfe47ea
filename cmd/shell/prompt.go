package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/volleysql/volley/sql"
)

const help = `End a statement with ; to run it. It may span lines.

  SELECT * FROM 'orders.parquet' LIMIT 5;   query a file
  EXPLAIN SELECT …;                         show a query's stages

  .help           show this text
  .quit, Ctrl-D   leave
  Ctrl-C          cancel the running query, or drop what you have typed
`

// interact prompts for statements and runs them until the user leaves.
func (s *shell) interact(keyboard *os.File) error {
	// Ctrl-C must not end the shell in the moments between reading a line and running it.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	defer signal.Stop(ignored)

	screen := s.stdout
	if terminal(screen) == nil {
		screen = s.stderr
	}
	_, _ = fmt.Fprintln(screen, "Volley. Enter .help for help, .quit to leave.")
	editor := newEditor(keyboard, screen)
	for {
		entry, err := readEntry(editor)
		switch command := strings.TrimSuffix(strings.TrimSpace(entry), ";"); {
		case errors.Is(err, io.EOF), command == ".quit":
			return nil
		case errors.Is(err, errLineTooLong):
		case err != nil:
			return err
		case command == ".help":
			_, err = io.WriteString(screen, help)
		case isCommand(entry):
			err = fmt.Errorf("unknown command %q; see .help", command)
		default:
			err = s.runCancellably(entry)
		}
		if errors.Is(err, errOutputClosed) {
			return err
		} else if err != nil {
			printError(s.stderr, err)
		}
	}
}

func (s *shell) runCancellably(script string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := s.runScript(ctx, script)
	if err != nil && ctx.Err() != nil {
		_, _ = io.WriteString(s.stderr, "\r") // write over the terminal's echo of ^C
		return errors.New("the query was cancelled")
	}
	return err
}

func isCommand(entry string) bool { return strings.HasPrefix(strings.TrimSpace(entry), ".") }

// readEntry reads a dot command, or lines up to one that ends a statement.
func readEntry(e *editor) (string, error) {
	entry := ""
	for {
		prompt := "volley> "
		if entry != "" {
			prompt = "   ...> "
		}
		line, err := e.readLine(prompt)
		switch entry += line + "\n"; {
		case errors.Is(err, errInterrupted):
			entry = ""
		case err != nil:
			return "", err
		case strings.TrimSpace(entry) == "":
			entry = ""
		case isCommand(entry) || sql.Complete(entry):
			return entry, nil
		}
	}
}
