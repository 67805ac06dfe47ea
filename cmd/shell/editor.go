package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"
)

// maxLine is the length at which term.Terminal starts to drop keys without a word.
const maxLine = 4096

var (
	errInterrupted = errors.New("interrupted")
	errLineTooLong = fmt.Errorf("a line at the prompt must be under %d characters; break it up, or use -f", maxLine)
)

// editor reads lines with editing and history. The terminal is raw only while it does, so that
// Ctrl-C is a signal while a query runs.
type editor struct {
	keyboard    *os.File
	keys        *bufio.Reader
	screen      io.Writer
	terminal    *term.Terminal
	interrupted bool
}

func newEditor(keyboard *os.File, screen io.Writer) *editor {
	e := &editor{keyboard: keyboard, keys: bufio.NewReader(keyboard), screen: screen}
	e.terminal = term.NewTerminal(e, "")
	return e
}

func (e *editor) readLine(prompt string) (line string, err error) {
	fd := int(e.keyboard.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, cooked) }() // it fails only if the terminal has gone
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = e.terminal.SetSize(width, height) // it fails only if it has a line to redraw
	}
	e.terminal.SetPrompt(prompt)
	e.interrupted = false
	line, err = e.terminal.ReadLine()
	switch {
	case e.interrupted:
		return "", errInterrupted
	case errors.Is(err, io.EOF):
		_, _ = io.WriteString(e.screen, "\r\n")
	case utf8.RuneCountInString(line) >= maxLine:
		return "", errLineTooLong
	}
	return line, err
}

// Read passes keys to term.Terminal one at a time, mending two that it mishandles: it takes
// Ctrl-C for the end of input, and drops the tabs that part the words of pasted SQL.
func (e *editor) Read(p []byte) (int, error) {
	const ctrlC = 3
	key, err := e.keys.ReadByte()
	if err != nil {
		return 0, err
	}
	switch key {
	case ctrlC:
		key, e.interrupted = '\r', true
	case '\t':
		key = ' '
	}
	return copy(p, []byte{key}), nil
}

func (e *editor) Write(p []byte) (int, error) { return e.screen.Write(p) }
