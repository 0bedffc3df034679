package main

import "testing"

func TestRowsAreComparedByValue(t *testing.T) {
	row := [][]byte{[]byte("0.33333333333333333333"), nil, []byte("")}
	for object, want := range map[string]bool{
		`{"a":0.3333333333333333,"a":null,"b":""}`:       true,
		`{"a":"0.33333333333","a":null,"b":""}`:          true,
		`{"a":0.3334,"a":null,"b":""}`:                   false,
		`{"a":0.3333333333333333,"a":null,"b":null}`:     false,
		`{"a":0.3333333333333333,"a":null}`:              false,
		`{"a":0.3333333333333333,"a":null,"b":"","c":1}`: false,
	} {
		if sameRow(row, object) != want {
			t.Errorf("%s: want %t", object, want)
		}
	}
}
