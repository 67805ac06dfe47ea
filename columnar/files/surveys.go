package files

import (
	"container/list"
	"path/filepath"
	"sync"

	"github.com/volleysql/volley/columnar/csv"
	"github.com/volleysql/volley/columnar/hashtable"
)

const maxSurveys = 8192

// Surveys remembers the layouts of the text files that were read last, since finding one
// takes a pass over the file. The zero value is empty. It is safe for concurrent use.
type Surveys struct {
	mu     sync.Mutex
	known  map[surveyKey]*list.Element
	recent list.List // of *survey, the latest first
}

type surveyKey struct {
	path    string // absolute
	options csv.Options
}

type survey struct {
	key    surveyKey
	of     stamp
	layout *csv.Layout
}

func (s *Surveys) layout(at stamp, options csv.Options, workers hashtable.Workers) (*csv.Layout, error) {
	absolute, err := filepath.Abs(at.path)
	if err != nil {
		return nil, unreadable(at.path, err)
	}
	key := surveyKey{absolute, options}
	if old := s.recall(key); old != nil && old.of.lasts(at) {
		return old.layout, nil
	}
	layout, err := csv.Survey(at.path, options, workers)
	if err == nil {
		s.remember(&survey{key, at, layout})
	}
	return layout, err
}

func (s *Surveys) recall(key surveyKey) *survey {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.known[key]
	if e == nil {
		return nil
	}
	s.recent.MoveToFront(e)
	return e.Value.(*survey)
}

func (s *Surveys) remember(latest *survey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[surveyKey]*list.Element{}
	}
	if e := s.known[latest.key]; e != nil {
		s.recent.Remove(e)
	}
	s.known[latest.key] = s.recent.PushFront(latest)
	if len(s.known) > maxSurveys {
		delete(s.known, s.recent.Remove(s.recent.Back()).(*survey).key)
	}
}
