package avrofile

import (
	"encoding/binary"
	"errors"
	"math"
)

var errDamaged = errors.New("the Avro data is cut short or damaged")

// Decoder reads the values of one block. After a fault it returns zero values,
// and the Reader reports the fault. Bytes that it returns alias the block.
type Decoder struct {
	buf []byte
	err error
}

func (d *Decoder) fail() { d.buf, d.err = nil, errDamaged }

func (d *Decoder) varint() int64 {
	n, size := binary.Varint(d.buf)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.buf = d.buf[size:]
	return n
}

func (d *Decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.buf)) {
		d.fail()
		return nil
	}
	b := d.buf[:n:n]
	d.buf = d.buf[n:]
	return b
}

// Present resolves a union. It returns the type of the value that follows, or
// nil if the value is null.
func (d *Decoder) Present(t *Type) *Type {
	if t.Kind == Union {
		i := d.varint()
		if i < 0 || i >= int64(len(t.Branches)) {
			d.fail()
			return nil
		}
		t = t.Branches[i]
	}
	if t.Kind == Null || d.err != nil {
		return nil
	}
	return t
}

// Long reads an integer or boolean of type t; a null or another type gives absent.
func (d *Decoder) Long(t *Type, absent int64) int64 {
	switch t = d.Present(t); {
	case t == nil:
	case t.Kind == Int || t.Kind == Long:
		return d.varint()
	case t.Kind == Boolean:
		if b := d.take(1); len(b) == 1 {
			return int64(min(b[0], 1))
		}
	default:
		d.Skip(t)
	}
	return absent
}

// Double reads a value whose present type t is Float or Double.
func (d *Decoder) Double(t *Type) float64 {
	if t.Kind == Float {
		if b := d.take(4); len(b) == 4 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
		}
	} else if b := d.take(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Bytes reads bytes, a string, a fixed or an enum; a null or another type gives nil.
func (d *Decoder) Bytes(t *Type) []byte {
	switch t = d.Present(t); {
	case t == nil:
	case t.Kind == Bytes || t.Kind == String:
		return d.take(d.varint())
	case t.Kind == Fixed:
		return d.take(int64(t.Size))
	case t.Kind == Enum:
		if i := d.varint(); i >= 0 && i < int64(len(t.Symbols)) {
			return []byte(t.Symbols[i])
		}
		d.fail()
	default:
		d.Skip(t)
	}
	return nil
}

// Items calls item once for each item of an array or a map; item must consume
// it. The key of a map's item comes first, and is read with Key.
func (d *Decoder) Items(item func()) {
	for count := d.varint(); count != 0; count = d.varint() {
		if count < 0 {
			count = -count
			d.varint() // the block's size in bytes
		}
		if count > maxBlockBytes {
			d.fail()
		}
		for ; count > 0 && d.err == nil; count-- {
			item()
		}
	}
}

// Key reads the key of a map's item.
func (d *Decoder) Key() []byte { return d.take(d.varint()) }

// Skip passes over a value of type t.
func (d *Decoder) Skip(t *Type) {
	if t = d.Present(t); t == nil {
		return
	}
	switch t.Kind {
	case Boolean:
		d.take(1)
	case Int, Long, Enum:
		d.varint()
	case Float, Double:
		d.Double(t)
	case Bytes, String, Fixed:
		d.Bytes(t)
	case Record:
		for i := range t.Fields {
			d.Skip(t.Fields[i].Type)
		}
	case Array, Map:
		d.Items(func() {
			if t.Kind == Map {
				d.Key()
			}
			d.Skip(t.Items)
		})
	}
}

// Raw returns a value of type t as it is encoded.
func (d *Decoder) Raw(t *Type) []byte {
	start := d.buf
	d.Skip(t)
	return start[:len(start)-len(d.buf)]
}
