package avrofile

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// maxBlockBytes bounds a block, packed or not. Writers make them 64 KB.
const maxBlockBytes = 256 << 20

// Source is the stream that a file is read from.
type Source interface {
	io.Reader
	io.ByteReader
}

// Reader reads a container file, a block at a time.
type Reader struct {
	Schema *Type
	Meta   map[string][]byte

	src    Source
	marker [16]byte
}

// NewReader reads the file's header.
func NewReader(src Source) (*Reader, error) {
	var magic [4]byte
	if _, err := io.ReadFull(src, magic[:]); err != nil {
		return nil, damaged(err)
	}
	if string(magic[:]) != "Obj\x01" {
		return nil, errors.New("not an Avro file")
	}
	r := &Reader{Meta: map[string][]byte{}, src: src}
	err := r.readMeta()
	if err == nil {
		_, err = io.ReadFull(src, r.marker[:])
	}
	if err != nil {
		return nil, damaged(err)
	}
	if r.Schema, err = parseSchema(r.Meta["avro.schema"]); err != nil {
		return nil, err
	}
	if r.Schema.Kind != Record {
		return nil, errors.New("the Avro file does not hold records")
	}
	return r, nil
}

func damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	return err
}

func (r *Reader) readMeta() error {
	for {
		count, err := binary.ReadVarint(r.src)
		if count < 0 && err == nil {
			count = -count
			_, err = binary.ReadVarint(r.src)
		}
		if count == 0 || err != nil {
			return err
		}
		for range count {
			key, err := r.readSized()
			if err != nil {
				return err
			}
			if r.Meta[string(key)], err = r.readSized(); err != nil {
				return err
			}
		}
	}
}

func (r *Reader) readSized() ([]byte, error) {
	size, err := binary.ReadVarint(r.src)
	if err != nil {
		return nil, err
	}
	if size < 0 || size > maxBlockBytes {
		return nil, errDamaged
	}
	b := make([]byte, size)
	_, err = io.ReadFull(r.src, b)
	return b, err
}

// Records calls record for each record; record must consume the fields of Schema.
func (r *Reader) Records(record func(*Decoder) error) error {
	for {
		count, err := binary.ReadVarint(r.src)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var d Decoder
		if err == nil {
			d.buf, err = r.readBlock()
		}
		if err != nil {
			return damaged(err)
		}
		for range min(count, maxBlockBytes) {
			if err := record(&d); d.err != nil {
				return d.err
			} else if err != nil {
				return err
			}
		}
		if len(d.buf) > 0 {
			return errDamaged
		}
	}
}

func (r *Reader) readBlock() ([]byte, error) {
	packed, err := r.readSized()
	if err != nil {
		return nil, err
	}
	var marker [16]byte
	if _, err := io.ReadFull(r.src, marker[:]); err != nil {
		return nil, err
	}
	if marker != r.marker {
		return nil, errDamaged
	}
	return unpack(string(r.Meta["avro.codec"]), packed)
}

type inflater interface {
	io.Reader
	flate.Resetter
}

var (
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
	unzstd    = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlockBytes))
	})
)

func unpack(codec string, packed []byte) ([]byte, error) {
	switch codec {
	case "", "null":
		return packed, nil
	case "deflate":
		in := inflaters.Get().(inflater)
		defer inflaters.Put(in)
		if err := in.Reset(bytes.NewReader(packed), nil); err != nil {
			return nil, err
		}
		return readBounded(in, 4*len(packed))
	case "bzip2":
		return readBounded(bzip2.NewReader(bytes.NewReader(packed)), 4*len(packed))
	case "snappy":
		packed = packed[:max(0, len(packed)-4)] // a checksum follows
		if size, err := snappy.DecodedLen(packed); err != nil || size > maxBlockBytes {
			return nil, errDamaged
		}
		return snappy.Decode(nil, packed)
	case "zstandard":
		decoder, err := unzstd()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(packed, nil)
	default:
		return nil, fmt.Errorf("the Avro codec %q is not supported", codec)
	}
}

func readBounded(r io.Reader, guess int) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, guess+bytes.MinRead))
	if n, err := out.ReadFrom(io.LimitReader(r, maxBlockBytes+1)); err != nil {
		return nil, err
	} else if n > maxBlockBytes {
		return nil, fmt.Errorf("an Avro block unpacks to more than %d MB", maxBlockBytes>>20)
	}
	return out.Bytes(), nil
}
