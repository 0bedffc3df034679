package types

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// CategoryNetwork holds inet and cidr.
const CategoryNetwork Category = 'I'

// The network types. A value is the bytes of the address, and then the length of the mask.
var (
	Inet = define(Def{
		OID:       869,
		ArrayOID:  1041,
		Name:      "inet",
		Kind:      vector.Bytes,
		Category:  CategoryNetwork,
		Preferred: true,
		Size:      -1,
		Codec:     networkCodec{},
	})
	CIDR = define(Def{
		OID:      650,
		ArrayOID: 651,
		Name:     "cidr",
		Kind:     vector.Bytes,
		Category: CategoryNetwork,
		Size:     -1,
		Codec:    networkCodec{cidr: true},
	})
)

// NetworkValue returns an inet or a cidr.
func NetworkValue(p netip.Prefix) vector.Value {
	return vector.BytesValue(append(p.Addr().AsSlice(), byte(p.Bits())))
}

// ReadNetwork is the reverse of NetworkValue.
func ReadNetwork(v vector.Value) netip.Prefix {
	last := len(v.Bytes) - 1
	address, _ := netip.AddrFromSlice(v.Bytes[:last])
	return netip.PrefixFrom(address, int(v.Bytes[last]))
}

// paddedOctet matches leading zeros, which netip refuses for fear that they mean octal.
var paddedOctet = regexp.MustCompile(`(^|\.)0+(\d)`)

type networkCodec struct{ cidr bool }

func (c networkCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	host, mask, masked := strings.Cut(string(text), "/")
	octets, short := strings.Count(host, ".")+1, false
	if short = !strings.Contains(host, ":") && octets < 4 && (masked || c.cidr); short {
		host += strings.Repeat(".0", 4-octets)
	}
	if !strings.Contains(host, ":") && strings.Contains("."+host, ".0") {
		host = paddedOctet.ReplaceAllString(host, "$1$2")
	}
	address, err := netip.ParseAddr(host)
	bits := uint64(address.BitLen())
	switch {
	case err != nil:
	case masked:
		bits, err = strconv.ParseUint(mask, 10, 8)
	case short:
		bits = max(uint64(8*octets), classBits(address))
	}
	p := netip.PrefixFrom(address, int(bits))
	switch {
	case err != nil || !p.IsValid() || address.Zone() != "":
		return vector.Null, errInvalidText(t, text)
	case c.cidr && p != p.Masked():
		return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).
			WithDetail("Value has bits set to right of mask.")
	}
	return NetworkValue(p), nil
}

// classBits is the mask that an IPv4 network had when addresses came in classes.
func classBits(address netip.Addr) uint64 {
	switch first := address.As4()[0]; {
	case first >= 240:
		return 32
	case first >= 224 || first < 128:
		return 8
	case first >= 192:
		return 24
	}
	return 16
}

func (c networkCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	p := ReadNetwork(v)
	if dst = AppendAddress(dst, p.Addr()); p.IsSingleIP() && !c.cidr {
		return dst
	}
	return strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
}

// AppendAddress spells an address. Unlike netip, PostgreSQL ends an IPv6 one of only 32 bits in dotted form.
func AppendAddress(dst []byte, address netip.Addr) []byte {
	if b := address.As16(); address.Is6() && [12]byte(b[:12]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return address.AppendTo(dst)
}

// ParseBinary reads the family, the mask's length, whether it is a cidr, the address's length and the address.
func (c networkCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if len(data) > 4 && int(data[3]) == len(data)-4 {
		address, _ := netip.AddrFromSlice(data[4:])
		if p := netip.PrefixFrom(address, int(data[1])); p.IsValid() && data[0] == wireFamily(address) && (!c.cidr || p == p.Masked()) {
			return NetworkValue(p), nil
		}
	}
	return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "%s" value`, t.Name)
}

func wireFamily(address netip.Addr) byte { return byte(2 + vector.BoolWord(address.Is6())) }

func (c networkCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	p, size := ReadNetwork(v), len(v.Bytes)-1
	return append(append(dst, wireFamily(p.Addr()), byte(p.Bits()), byte(vector.BoolWord(c.cidr)), byte(size)), v.Bytes[:size]...)
}

func (c networkCodec) Compare(a, b vector.Value) int { return compareByKeys(c, a, b) }

// AppendKey orders by family, by network, by the mask's length and then by the whole address.
func (networkCodec) AppendKey(dst []byte, v vector.Value) []byte {
	p, size := ReadNetwork(v), len(v.Bytes)-1
	dst, _ = p.Masked().Addr().AppendBinary(append(dst, byte(size))) // it never fails
	return append(append(dst, byte(p.Bits())), v.Bytes[:size]...)
}
