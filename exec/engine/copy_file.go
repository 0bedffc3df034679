package engine

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// checkCopyFile refuses a COPY that may not reach the server's files.
func (s *Session) checkCopyFile(stmt *pg.CopyStmt) error {
	switch {
	case stmt.Filename == "":
	case stmt.IsProgram:
		return pgerr.Unsupported("COPY with a program on the server").WithHint(`Use psql's \copy.`)
	case !s.Names().IsSuperuser():
		return errDenied("permission denied to COPY %s a file", map[bool]string{true: "from", false: "to"}[stmt.IsFrom]).
			WithHint(`Only a superuser may. Use STDIN or STDOUT, as psql's \copy does.`)
	case !stmt.IsFrom && !filepath.IsAbs(stmt.Filename):
		return pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	}
	return nil
}

// openCopyFile opens a regular file. Any other could keep the statement waiting beyond cancellation.
func (s *Session) openCopyFile(name string, flags int, purpose string) (*os.File, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.values.DataDirectory, path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a directory`, name)
	} else if err == nil && !info.Mode().IsRegular() && path != os.DevNull {
		return nil, pgerr.Unsupported("COPY with a pipe or a device")
	}
	file, err := os.OpenFile(path, flags, 0o644)
	if err == nil {
		return file, nil
	}
	code := pgerr.Code("58030")
	if errors.Is(err, fs.ErrNotExist) {
		code = pgerr.UndefinedFile
	} else if errors.Is(err, fs.ErrPermission) {
		code = pgerr.InsufficientPrivilege
	}
	return nil, pgerr.New(code, `could not open file "%s" for %s: %v`, name, purpose, errors.Unwrap(err)).
		WithHint(`The file is the server's. For one of the client's, use psql's \copy.`)
}

// copySource returns the data of COPY FROM, and the file that it is in, if any.
func (s *Session) copySource(name string, binary bool, columns int) (data io.Reader, file *os.File, err error) {
	if name == "" {
		data, err = s.client.CopyIn(binary, columns)
		return data, nil, err
	}
	file, err = s.openCopyFile(name, os.O_RDONLY, "reading")
	return file, file, err
}

// copyTarget returns where COPY TO writes, and the file that this is, if any.
func (s *Session) copyTarget(name string, binary bool, columns int) (io.WriteCloser, *os.File, error) {
	if name == "" {
		return s.client.CopyOut(binary, columns), nil, nil
	}
	file, err := s.openCopyFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, "writing")
	return bufferedFile{bufio.NewWriter(file), file}, file, err
}

type bufferedFile struct {
	*bufio.Writer
	file *os.File
}

func (f bufferedFile) Close() error { return errors.Join(f.Flush(), f.file.Close()) }

// release closes a file, if there is one, that has only been read or whose statement has had its outcome.
func release(file *os.File) {
	if file != nil {
		_ = file.Close()
	}
}
