//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestOnATerminal(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), asShell+"=1")
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Skip("there is no pseudo-terminal:", err)
	}
	defer func() { _ = tty.Close() }()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop() // a hang then ends in a failed read

	// converse types keys and waits for each of the replies in turn.
	var screen string
	seen := 0
	converse := func(keys string, replies ...string) {
		t.Helper()
		if _, err := tty.WriteString(keys); err != nil {
			t.Fatal(err)
		}
		for _, reply := range replies {
			for buffer := make([]byte, 4096); !strings.Contains(screen[seen:], reply); {
				n, err := tty.Read(buffer)
				if screen += string(buffer[:n]); err != nil {
					t.Fatalf("no %q after %q: %v\n%s", reply, keys, err, screen)
				}
			}
			seen += strings.Index(screen[seen:], reply) + len(reply)
		}
	}
	const prompt = "volley> "
	converse("", prompt)
	converse("SELECT\t6 *\r", "...> ")
	converse("7 AS answer;\r", "│     42 │", "1 row in", prompt)
	converse("FROM range(5000);\r", "39 │", "4960 rows more", "5000 rows in", prompt)
	converse("SELECT chr(27) || '[2J';\r", `\x1b[2J`, prompt)
	converse("SELECT nope;\r", "Error", "^", prompt)
	converse("SELECT 'dropped\r", "...> ")
	converse("\x03", prompt)
	converse("SELECT sum(i % 7) FROM range(1000000000000) t(i);\r", "tasks")
	converse("\x03", "cancelled", prompt)
	converse(".nope\r", "unknown command", prompt)
	converse(".help\r", "Ctrl-D", prompt)
	converse("\x04", "\n")
	if err := cmd.Wait(); err != nil {
		t.Errorf("the shell ended with %v\n%s", err, screen)
	}
}
