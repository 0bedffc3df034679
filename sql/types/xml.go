package types

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// XML is well-formed content, kept as its text. It has no order.
var XML = define(Def{OID: 142, ArrayOID: 143, Name: "xml", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: xmlCodec{}})

type xmlCodec struct{}

var xmlDeclaration = regexp.MustCompile(
	`^<\?xml\s+version\s*=\s*["']([^"']*)["'](?:\s+encoding\s*=\s*["'][^"']*["'])?(?:\s+standalone\s*=\s*["'](yes|no)["'])?\s*\?>`)

func (xmlCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	if err := checkXML(text[len(xmlDeclaration.Find(text)):]); err != nil {
		return vector.Null, pgerr.New(pgerr.InvalidXMLContent, "invalid XML content").WithDetail("%s", err)
	}
	return vector.BytesValue(text), nil
}

// checkXML takes content without its declaration.
func checkXML(content []byte) error {
	for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.ProcInst:
			if token.Target == "xml" {
				return errors.New("the XML declaration is malformed or misplaced")
			}
		case xml.StartElement:
			seen := map[xml.Name]bool{}
			for _, attribute := range token.Attr {
				if seen[attribute.Name] {
					return errors.New("attribute " + attribute.Name.Local + " is repeated")
				}
				seen[attribute.Name] = true
			}
		}
	}
}

// AppendText leaves the encoding out of the declaration, and all of that if the rest says nothing.
func (xmlCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	declared := xmlDeclaration.FindSubmatch(v.Bytes)
	if declared == nil {
		return append(dst, v.Bytes...)
	}
	content, version, standalone := v.Bytes[len(declared[0]):], string(declared[1]), string(declared[2])
	switch {
	case standalone != "":
		dst = append(dst, `<?xml version="`+version+`" standalone="`+standalone+`"?>`...)
	case version != "1.0":
		dst = append(dst, `<?xml version="`+version+`"?>`...)
	default:
		content = bytes.TrimPrefix(content, []byte("\n"))
	}
	return append(dst, content...)
}

func (xmlCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	return textCodec{}.ParseBinary(data, t)
}

func (c xmlCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	return c.AppendText(dst, v, t, nil)
}
