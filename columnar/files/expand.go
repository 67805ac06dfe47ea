package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/volleysql/volley/internal/sqlerr"
)

const wildcards = "*?["

// expand lists the files of each path in turn, sorted by name.
func expand(paths []string, poll func() error) ([]stamp, error) {
	var all []stamp
	for _, path := range paths {
		l := lister{poll: poll}
		if err := l.list(path); err != nil {
			return nil, err
		}
		slices.SortFunc(l.found, func(a, b stamp) int { return strings.Compare(a.path, b.path) })
		all = append(all, slices.CompactFunc(l.found, func(a, b stamp) bool { return a.path == b.path })...)
	}
	if len(all) == 0 {
		return nil, errorf(sqlerr.Invalid, "the list of paths is empty")
	}
	return all, nil
}

// lister finds the files of one path.
type lister struct {
	poll   func() error
	found  []stamp
	within []fs.FileInfo // the folders that ** has entered, since links may lead back to them
}

// everything is the pattern that a folder stands for.
var everything = []string{"**"}

func (l *lister) list(path string) error {
	at, err := stampOf(path)
	switch scheme, _, isURL := strings.Cut(path, "://"); {
	case err == nil && at.info.IsDir():
		if err = l.match(at, everything); err == nil && l.found == nil {
			return errorf(sqlerr.File, "the folder %q holds no files to read", path)
		}
		return err
	case err == nil:
		return l.add(at)
	case isURL:
		return errorf(sqlerr.Unsupported, "reading from a URL (%s://) is not supported", scheme)
	case path == "-":
		return errorf(sqlerr.Unsupported, "reading standard input is not supported")
	case !strings.ContainsAny(path, wildcards):
		return unreadable(path, err)
	}
	start, _ := filepath.Split(path[:strings.IndexAny(path, wildcards)])
	pattern := strings.FieldsFunc(filepath.ToSlash(path[len(start):]), func(r rune) bool { return r == '/' })
	if err = l.enter(start, pattern); err == nil && l.found == nil {
		return errorf(sqlerr.File, "no files match the pattern %q", path)
	}
	return err
}

func (l *lister) add(at stamp) error {
	if !at.info.Mode().IsRegular() {
		return errorf(sqlerr.Unsupported, "reading %q, which is a pipe or a device, is not supported", at.path)
	}
	l.found = append(l.found, at)
	return nil
}

// enter is match for a path that need not exist.
func (l *lister) enter(path string, pattern []string) error {
	at, err := stampOf(cmp.Or(path, "."))
	if at.path = path; errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	} else if err != nil {
		return unreadable(path, err)
	}
	return l.match(at, pattern)
}

// match adds the files beneath a path that fit the rest of a pattern, which has one name for each level.
func (l *lister) match(at stamp, pattern []string) error {
	if err := l.poll(); err != nil {
		return err
	}
	switch {
	case !at.info.IsDir() && len(pattern) == 0:
		return l.add(at)
	case !at.info.IsDir():
		return nil
	case len(pattern) == 0:
		return l.match(at, everything)
	case pattern[0] == "**":
		return l.descend(at, pattern)
	case !strings.ContainsAny(pattern[0], wildcards):
		return l.enter(join(at.path, pattern[0]), pattern[1:])
	}
	return l.eachChild(at, pattern[0], func(child stamp) error { return l.match(child, pattern[1:]) })
}

// descend is match for a pattern that starts with **, which stands for any number of folders.
func (l *lister) descend(folder stamp, pattern []string) error {
	if slices.ContainsFunc(l.within, func(outer fs.FileInfo) bool { return os.SameFile(outer, folder.info) }) {
		return nil
	}
	if len(pattern) > 1 {
		if err := l.match(folder, pattern[1:]); err != nil {
			return err
		}
	}
	l.within = append(l.within, folder.info)
	defer func() { l.within = l.within[:len(l.within)-1] }()
	return l.eachChild(folder, "*", func(child stamp) error {
		if len(pattern) == 1 && !child.info.IsDir() {
			return l.add(child)
		}
		return l.match(child, pattern)
	})
}

// eachChild visits what a folder holds under the names that fit a pattern.
func (l *lister) eachChild(folder stamp, pattern string, visit func(stamp) error) error {
	entries, err := os.ReadDir(cmp.Or(folder.path, "."))
	if err != nil {
		return unreadable(folder.path, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		fits, err := filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
		if err != nil {
			return errorf(sqlerr.Invalid, "the pattern %q is malformed", pattern)
		}
		if !fits && name != pattern || isHidden(name) && name[0] != pattern[0] {
			continue
		}
		child, err := stampOf(join(folder.path, name))
		if err != nil {
			return unreadable(child.path, err)
		}
		if err := visit(child); err != nil {
			return err
		}
	}
	return nil
}

// isHidden reports whether a name is of the kind that writers give to markers, checksums and unfinished work.
func isHidden(name string) bool {
	return name[0] == '.' || strings.HasSuffix(name, ".crc") || name[0] == '_' && !HasExtension(name) && !strings.Contains(name, "=")
}

// join leaves the folder as the user wrote it. Cleaning would misread a .. that follows a link.
func join(folder, name string) string {
	if folder == "" || os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}
