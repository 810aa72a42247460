// Package storage reads files from disk and from object stores, and counts what it reads.
package storage

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
)

// MaxWholeBytes limits what is held in memory whole, packed or not: metadata, manifests and a catalog's answers.
const MaxWholeBytes = 512 << 20

// ErrTooLarge refuses what is larger.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxWholeBytes>>20)

// ReadWhole reads a stream up to MaxWholeBytes. size is what it is said to hold, or else 0.
func ReadWhole(from io.Reader, size int64) ([]byte, error) {
	if size > MaxWholeBytes {
		return nil, ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, max(0, size)+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(from, MaxWholeBytes+1))
	if n > MaxWholeBytes {
		return nil, ErrTooLarge
	}
	return data.Bytes(), err
}

// File is an open file.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Entry is a file or a folder in a listing.
type Entry struct {
	Name   string
	Folder bool

	// Stamp differs once a file has been written again. It may cost a system call.
	Stamp func() string
}

// Meter counts what one audit reads.
type Meter struct {
	Requests, Bytes atomic.Int64
}

// Count adds a request.
func (m *Meter) Count(bytes int) {
	m.Requests.Add(1)
	m.Bytes.Add(int64(bytes))
}

// Reader reads files by their normalized address. A missing one gives fs.ErrNotExist.
type Reader struct {
	Meter

	// Properties give access to object stores. They are set before the first read.
	Properties Properties

	// Renew, if not nil, gets new Properties once a store refuses the present ones.
	Renew func(context.Context) (Properties, error)

	mu       sync.Mutex
	renewals int
}

// Normalize gives the one spelling of an address: s3a and s3n become s3, and a
// file URL becomes a path. A % is part of the name, and is never decoded.
func Normalize(address string) string {
	scheme, rest, found := strings.Cut(address, ":/")
	if !found || strings.Contains(scheme, "/") {
		return address
	}
	switch strings.ToLower(scheme) {
	case "s3a", "s3n":
		return "s3:/" + rest
	case "file":
		return "/" + strings.TrimLeft(strings.TrimPrefix(rest, "/localhost/"), "/")
	}
	return address
}

// IsURL reports whether a normalized address is not a local path.
func IsURL(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && !strings.Contains(scheme, "/")
}

// CheckURL refuses a URL that holds a credential, which would end up on record. It does not repeat it.
func CheckURL(address string) error {
	scheme, rest, _ := strings.Cut(address, "://")
	user, _, hasUser := strings.Cut(rest, "@")
	if IsURL(address) && ((hasUser && strings.Contains(strings.SplitN(user, "/", 2)[0], ":")) || strings.Contains(rest, "sig=")) {
		return fmt.Errorf("the %s:// address holds a credential: put that in the environment, or under \"storage\" in the config", scheme)
	}
	return nil
}

// ReadAll returns a whole file.
func (r *Reader) ReadAll(ctx context.Context, address string) ([]byte, error) {
	if IsURL(address) {
		data, _, err := r.fetch(ctx, address, 0, -1)
		return data, err
	}
	return r.readLocal(address)
}

// List returns what a folder holds, in any order.
func (r *Reader) List(ctx context.Context, folder string) ([]Entry, error) {
	if IsURL(folder) {
		return r.listRemote(ctx, folder)
	}
	return r.listLocal(folder)
}

// Open opens a file to read parts of it. size is its recorded size, which may be
// wrong, or 0 if its end is not the first part to be read.
func (r *Reader) Open(ctx context.Context, address string, size int64) (File, error) {
	if IsURL(address) {
		return r.openRemote(ctx, address, size)
	}
	return r.openLocal(address, size)
}

// part is a file of which one piece is in memory.
type part struct {
	io.ReaderAt
	io.Closer
	size, start int64
	held        []byte
}

func (p *part) Size() int64 { return p.size }

func (p *part) ReadAt(into []byte, offset int64) (int, error) {
	if offset < p.start || offset+int64(len(into)) > p.start+int64(len(p.held)) {
		return p.ReaderAt.ReadAt(into, offset)
	}
	return copy(into, p.held[offset-p.start:]), nil
}

// readerAt is a function as an io.ReaderAt.
type readerAt func(into []byte, offset int64) (int, error)

func (f readerAt) ReadAt(into []byte, offset int64) (int, error) { return f(into, offset) }
