package monitor

import "testing"

func TestWithoutURLs(t *testing.T) {
	for statement, want := range map[string]string{
		"SELECT f('postgres://app:s3cret@east/app')":                   "SELECT f('postgres://app:********@east/app')",
		"SELECT f('host=east password=s3cret port=1')":                 "SELECT f('host=east password=******** port=1')",
		"SELECT f(format('postgres://app:%s@east/app', 's3cret'))":     "SELECT f(format('postgres://app:********",
		"SELECT f(format('postgres://%s:%2$s@east', 'app', 's3cret'))": "SELECT f(format('postgres://%s:********",
		"SELECT f('host=east password=' ||\n 's3cret')":                "SELECT f('host=east password=********",
		"SELECT 'https://example.org:8080/'":                           "SELECT 'https://example.org:8080/'",
	} {
		if got := WithoutURLs(statement); got != want {
			t.Errorf("%s gave %s, not %s", statement, got, want)
		}
	}
}
