package catalog

import (
	"reflect"
	"testing"

	"github.com/tributarydb/tributary/sql/storedtest"
)

func TestObjectsKeepTheirStoredFields(t *testing.T) {
	var classes []reflect.Type
	for _, construct := range constructors {
		classes = append(classes, reflect.TypeOf(construct()))
	}
	storedtest.CheckFields(t, "../../testdata/format/fields/catalog.txt", classes...)
}
