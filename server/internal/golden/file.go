// Package golden runs files of SQL statements, and checks or records their answers.
//
// A case is some comments, a statement ending in ";", a line "----", its answer and a blank line:
//
//	-- Why the case exists.
//	SELECT 1 AS a, NULL AS b;
//	----
//	a:int4|b:text
//	1|NULL
//
// An answer is any notices, then rows under a header, or a command tag, or "ERROR <sqlstate>: <message>".
// Rows may come in any order unless the statement fixes one. Text that could be misread is in Go's quotes.
// The data of a COPY FROM STDIN follows its statement and ends with a line `\.`.
// Recording adds the "----" and the answer where they are missing. Three comments are directives:
//
//	-- session: name   runs the next statement on another connection, opened at first use
//	-- ours            marks the next answer as Tributary's own; PostgreSQL never gets that statement
//	-- local           marks an answer that need not hold when tables are distributed, such as one that shows the order of rows
package golden

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	separator = "----"
	endOfData = `\.`
)

// File is a parsed golden file.
type File struct {
	Path    string
	Cases   []Case
	trailer []string // comments after the last case
}

// Case is one statement and its answer.
type Case struct {
	Line    int // where the statement starts
	SQL     string
	Data    []string // for COPY FROM STDIN, with its end marker
	Session string
	Ours    bool
	Local   bool
	Answer  []string // empty until recorded

	comments []string
}

// List finds the golden files under dir.
func List(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" { // the clients' packages have SQL of their own
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".sql" {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

// Load reads a golden file.
func Load(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, string(text))
}

// Parse reads the text of a golden file. The path is for errors and for Save.
func Parse(path, text string) (*File, error) {
	all := strings.Split(strings.TrimRight(text, "\n"), "\n")
	f, rest := &File{Path: path}, all
	takeWhile := func(belongs func(line string) bool) []string {
		n := 0
		for n < len(rest) && belongs(rest[n]) {
			n++
		}
		taken := rest[:n:n]
		rest = rest[n:]
		return taken
	}
	for {
		takeWhile(isBlank)
		c := Case{comments: takeWhile(func(line string) bool { return isBlank(line) || strings.HasPrefix(line, "--") })}
		if len(rest) == 0 {
			f.trailer = c.comments
			return f, nil
		}
		c.Line = len(all) - len(rest) + 1
		for _, comment := range c.comments {
			c.Ours = c.Ours || strings.TrimSpace(comment) == "-- ours"
			c.Local = c.Local || strings.TrimSpace(comment) == "-- local"
			if name, ok := strings.CutPrefix(comment, "-- session:"); ok {
				c.Session = strings.TrimSpace(name)
			}
		}
		takeWhile(func(line string) bool {
			if line == separator || isComplete(c.SQL) {
				return false
			}
			c.SQL = strings.TrimPrefix(c.SQL+"\n"+line, "\n")
			return true
		})
		if copiesIn.MatchString(c.SQL) && len(rest) > 0 && rest[0] != separator && !isBlank(rest[0]) {
			c.Data = append(takeWhile(func(line string) bool { return line != endOfData && line != separator }), endOfData)
			if len(rest) == 0 || rest[0] != endOfData {
				return nil, fmt.Errorf(`%s:%d: the COPY data lacks the line \. that ends it`, path, c.Line)
			}
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0] == separator {
			c.Answer = takeWhile(func(line string) bool { return !isBlank(line) })[1:]
		} else if !isComplete(c.SQL) {
			return nil, fmt.Errorf("%s:%d: the statement does not end with a semicolon", path, c.Line)
		}
		f.Cases = append(f.Cases, c)
	}
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

var (
	copiesIn = regexp.MustCompile(`(?is)\bcopy\s.*\bfrom\s+stdin\b`)
	// token matches a comment, a quoted text, a dollar tag, a word, or any one other character.
	token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$(?:\pL\w*)?\$|\w[\w$]*|\S`)
)

// isComplete reports whether sql ends with a semicolon outside any quotes. It cannot ask
// the parser, since statements with syntax errors are cases too.
func isComplete(sql string) bool {
	last := ""
	for {
		at := token.FindStringIndex(sql)
		if at == nil {
			return last == ";"
		}
		word := sql[at[0]:at[1]]
		sql = sql[at[1]:]
		closed := word != "'" && word != `"`
		if len(word) > 1 && word[0] == '$' {
			_, sql, closed = strings.Cut(sql, word)
		}
		if !closed {
			return false
		}
		if !strings.HasPrefix(word, "--") {
			last = word
		}
	}
}

// String is the file's text.
func (f *File) String() string {
	var lines []string
	for _, c := range f.Cases {
		lines = append(append(append(lines, c.comments...), c.SQL), c.Data...)
		if len(c.Answer) > 0 {
			lines = append(append(lines, separator), c.Answer...)
		}
		lines = append(lines, "")
	}
	return strings.TrimRight(strings.Join(append(lines, f.trailer...), "\n"), "\n") + "\n"
}

// Save writes the file back.
func (f *File) Save() error { return os.WriteFile(f.Path, []byte(f.String()), 0o644) }
