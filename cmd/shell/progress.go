package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"
	"golang.org/x/term"

	"github.com/volleysql/volley"
)

const (
	progressDelay   = 500 * time.Millisecond // a quicker statement would only make the line flicker
	progressRefresh = 100 * time.Millisecond
)

// progressLine shows how far a slow statement has come.
type progressLine struct {
	conn   *volley.Conn
	screen *os.File // nil when there is no terminal to draw on
	quit   chan struct{}
	gone   chan struct{}
}

// start watches the statement that is about to run.
func (p *progressLine) start(started time.Time) {
	if p.screen == nil {
		return
	}
	p.quit, p.gone = make(chan struct{}), make(chan struct{})
	go func() {
		defer close(p.gone)
		select {
		case <-p.quit:
		case <-time.After(progressDelay):
			p.draw(started)
		}
	}()
}

// stop returns once the line is off the screen.
func (p *progressLine) stop() {
	if p.quit != nil {
		close(p.quit)
		<-p.gone
		p.quit = nil
	}
}

func (p *progressLine) draw(started time.Time) {
	tracker := &progress.Tracker{Total: 100}
	bar := progress.NewWriter()
	bar.SetOutputWriter(oneLine{p.screen})
	bar.SetUpdateFrequency(progressRefresh)
	bar.SetTrackerPosition(progress.PositionRight)
	if width, _, err := term.GetSize(int(p.screen.Fd())); err == nil {
		bar.SetTerminalWidth(width - 1)
	}
	bar.Style().Visibility = progress.StyleVisibility{Tracker: true}
	bar.Style().Options.Separator = ""
	bar.AppendTracker(tracker)
	p.update(tracker, started)
	rendered := make(chan struct{})
	go func() {
		defer close(rendered)
		bar.Render()
	}()
	for quit := p.quit; ; {
		select {
		case <-time.After(progressRefresh):
			p.update(tracker, started)
		case <-quit:
			quit = nil
		case <-rendered:
			_, _ = p.screen.WriteString("\r" + eraseRest)
			return
		}
		if quit == nil {
			bar.Stop() // again at each turn, since it does nothing before Render has begun
		}
	}
}

// update shows the share of tasks done in the stages that are running.
func (p *progressLine) update(tracker *progress.Tracker, started time.Time) {
	stages := p.conn.Progress()
	tasks, done, finished := 0, 0, 0
	for _, stage := range stages {
		if stage.Done < stage.Tasks {
			tasks, done = tasks+stage.Tasks, done+stage.Done
		} else {
			finished++
		}
	}
	tracker.UpdateMessage(fmt.Sprintf("%.1f s, stage %d, %d of %d tasks", time.Since(started).Seconds(), finished+1, done, tasks))
	tracker.SetValue(int64(100 * done / max(tasks, 1)))
}

const eraseRest = "\x1b[K"

// oneLine redraws go-pretty's frames in place. Left alone they end the line and move the cursor
// back up, which goes astray when the user types.
type oneLine struct{ screen io.Writer }

func (w oneLine) Write(frame []byte) (int, error) {
	line := bytes.TrimSpace(frame)
	if _, afterMoves, found := bytes.Cut(line, []byte(eraseRest)); found {
		line = afterMoves
	}
	_, err := fmt.Fprintf(w.screen, "\r%s%s", line, eraseRest)
	return len(frame), err
}
