package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func connectForCopy(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// copyMessages keeps each CopyData message apart, since pgconn writes them one at a time.
type copyMessages []string

func (m *copyMessages) Write(p []byte) (int, error) {
	*m = append(*m, string(p))
	return len(p), nil
}

func TestCopyToIsFramedAsByPostgres(t *testing.T) {
	ours := connectForCopy(t, openServer(t, nil).URL("postgres"))
	postgres := connectForCopy(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	for _, query := range []string{
		"SELECT 1 AS n WHERE false",
		"SELECT 1 AS n",
		"SELECT FROM generate_series(1, 2)",
		`SELECT n, nullif(repeat(E'a\n', n % 3), '') AS lines FROM generate_series(1, 3000) n`,
		"SELECT repeat('x', 100000 * n) AS wide FROM generate_series(1, 3) n",
	} {
		for _, options := range []string{"FORMAT binary", "FORMAT text", "FORMAT text, HEADER", "FORMAT csv", "FORMAT csv, HEADER"} {
			sql := "COPY (" + query + ") TO STDOUT (" + options + ")"
			var got, want copyMessages
			if _, err := ours.CopyTo(t.Context(), &got, sql); err != nil {
				t.Fatal(err)
			}
			if _, err := postgres.CopyTo(t.Context(), &want, sql); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %d messages, from %.40q, want %d, from %.40q", sql, len(got), got[:min(2, len(got))], len(want), want[:min(2, len(want))])
			}
		}
	}
}

// psql sends a line only up to its first NUL, so the server sees other bytes through \copy than in a file of its own.
func TestCopyNamesUTF16AndUTF32(t *testing.T) {
	postgres, err := pgtest.Find(pgtest.AnyVersion)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "data.csv")
	url := openServer(t, nil).URL("postgres")
	if err := connectForCopy(t, url).Exec(t.Context(), "CREATE TABLE one (a text); CREATE TABLE two (a text, b text)").Close(); err != nil {
		t.Fatal(err)
	}
	for name, forms := range map[string][]encoding.Encoding{
		"UTF-16LE": {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		"UTF-16BE": {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		"UTF-32LE": {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		"UTF-32BE": {utf32.UTF32(utf32.BigEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	} {
		for _, form := range forms {
			for _, text := range []string{"name,city\r\nZoë,Köln\r\n", "имя,город\nЗоя,Москва\n"} {
				data, err := form.NewEncoder().String(text)
				if err == nil {
					err = os.WriteFile(file, []byte(data), 0o600)
				}
				if err != nil {
					t.Fatal(err)
				}
				for command, want := range map[string]string{"COPY": name, `\copy`: name[:len("UTF-16")]} {
					args := []string{"-X", url}
					for _, load := range []string{"one FROM '%s' CSV", "two FROM '%s' CSV", "two FROM '%s' CSV HEADER"} {
						args = append(args, "-c", command+" "+fmt.Sprintf(load, file))
					}
					output, _ := exec.CommandContext(t.Context(), filepath.Join(postgres.Bin, "psql"), args...).CombinedOutput()
					errors, notices := 3, 0
					if command == `\copy` && data[0] == 0 { // nothing arrives, as from an empty file
						errors, notices = 1, 2
					}
					named := map[string]int{}
					for line := range strings.Lines(string(output)) {
						if severity, message, _ := strings.Cut(line, ":"); strings.Contains(message, want) {
							named[severity]++
						}
					}
					if named["ERROR"] != errors || named["NOTICE"] != notices {
						t.Errorf("%s of %s %q:\n%s", command, name, data, output)
					}
				}
			}
		}
	}
}
