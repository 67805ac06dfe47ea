package main

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// A contender is the parent's end of a worker. If the worker crashes or hangs,
// the query at hand fails and the next starts a new worker.
type contender struct {
	job     job
	timeout time.Duration

	load    time.Duration
	loadErr error // fails every query
	peak    int64

	process *exec.Cmd // nil unless a worker is running
	kill    context.CancelFunc
	input   io.Closer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// ready starts a worker, unless one is running, and waits until it has loaded.
func (c *contender) ready(ctx context.Context) error {
	if c.process == nil && c.loadErr == nil {
		if err := c.start(ctx); err != nil {
			c.loadErr = fmt.Errorf("loading: %w", errors.Join(err, c.stop()))
		}
	}
	return c.loadErr
}

func (c *contender) start(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, c.kill = context.WithCancel(ctx)
	process := exec.CommandContext(ctx, self, workerCommand)
	process.Stderr = os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	c.process, c.input, c.encoder, c.decoder = process, input, gob.NewEncoder(input), gob.NewDecoder(output)
	loaded, err := c.exchange(c.job)
	c.load = loaded.Elapsed
	return err
}

func (c *contender) query(ctx context.Context, text string) (reply, error) {
	if err := c.ready(ctx); err != nil {
		return reply{}, err
	}
	return c.exchange(text)
}

func (c *contender) exchange(request any) (reply, error) {
	watchdog := time.AfterFunc(c.timeout, c.kill)
	var r reply
	err := c.encoder.Encode(request)
	if err == nil {
		err = c.decoder.Decode(&r)
	}
	if !watchdog.Stop() {
		_ = c.stop() // reports only that it was killed
		return r, fmt.Errorf("no answer within %v", c.timeout)
	}
	if err != nil {
		return r, fmt.Errorf("the process ended: %w", cmp.Or(c.stop(), err))
	}
	c.peak = max(c.peak, r.Peak)
	if r.Err != "" {
		return r, errors.New(r.Err)
	}
	return r, nil
}

// stop lets the worker finish its profile and close its database.
func (c *contender) stop() error {
	if c.process == nil {
		return nil
	}
	defer c.kill()
	defer time.AfterFunc(c.timeout, c.kill).Stop()
	process := c.process
	c.process = nil
	return errors.Join(c.input.Close(), process.Wait())
}
