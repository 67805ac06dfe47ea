package order

import "iter"

// stepRows is the amount of work between two polls.
const stepRows = 1 << 15

// pacer calls a poll function as work is done. Its error sticks, so that loops need not pass
// it up: they end early, and whatever would use their unfinished output checks err first.
type pacer struct {
	poll func() error
	work int
	err  error
}

// spend accounts for n rows of work and reports whether to go on.
func (p *pacer) spend(n int) bool {
	if p.work += n; p.work >= stepRows {
		p.pause()
	}
	return p.err == nil
}

func (p *pacer) pause() {
	if p.work = 0; p.poll != nil && p.err == nil {
		p.err = p.poll()
	}
}

// steps cuts n rows into ranges of up to size, and accounts for each.
func (p *pacer) steps(n, size int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n; from += size {
			to := min(from+size, n)
			if !p.spend(to-from) || !yield(from, to) {
				return
			}
		}
	}
}
