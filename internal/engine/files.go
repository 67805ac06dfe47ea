package engine

import (
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/planner/binder"
)

type openFiles struct {
	request files.Request
	set     *files.Set
}

// fileSet opens each request once, so that a statement sees one version of its files.
func (st *statement) fileSet(request files.Request) (*files.Set, error) {
	for _, open := range st.files {
		if open.request.Equal(request) {
			return open.set, nil
		}
	}
	set, err := files.Opener{Workers: st.workers("Survey"), Poll: st.group.Err, Surveys: &st.db.surveys}.Open(request)
	if err == nil {
		st.files = append(st.files, openFiles{request, set})
	}
	return set, err
}

func (st *statement) openFiles(request files.Request) (binder.Files, error) {
	return st.fileSet(request)
}
