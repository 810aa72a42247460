package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// A request is given up after requestTimeout, and a second more for each
// slowestRate bytes that it asks for.
const (
	requestTimeout = time.Minute
	slowestRate    = 200 << 10
)

// The end of a Parquet file is fetched in the hope that it holds the footer,
// but only so much that a wrong guess stays cheap.
const (
	minTail, maxTail = 2 << 10, 256 << 10
	tailShare        = 32
)

// request runs one call to a store, again if it fails in passing, and with new
// credentials if the store refuses those that a catalog vended.
func (r *Reader) request(ctx context.Context, address, permission string, timeout time.Duration, call func(context.Context, *blob.Bucket, string) error) error {
	root, key := splitURL(address)
	for renewed := false; ; renewed = true {
		r.mu.Lock()
		properties, seen := r.Properties, r.renewals
		r.mu.Unlock()
		bucket, err := properties.bucket(ctx, root)
		if err != nil {
			return properties.Scrub(err)
		}
		err = Retry(ctx, timeout, func(ctx context.Context) error { return call(ctx, bucket, key) })
		status := Status(err)
		switch refused := status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusBadRequest; {
		case err == nil || ctx.Err() != nil:
			return err
		case gcerrors.Code(err) == gcerrors.NotFound:
			return &fs.PathError{Op: "read", Path: address, Err: fs.ErrNotExist}
		case refused && !renewed && r.Renew != nil && r.renew(ctx, seen):
		case refused && status != http.StatusBadRequest:
			return properties.Scrub(fmt.Errorf("access to %s is denied: check the credentials, and that they may %s (%w)", address, permissions(root)[permission], err))
		default:
			return properties.Scrub(fmt.Errorf("cannot %s %s: %w", permission, address, err))
		}
	}
}

// renew gets new properties, unless another request has since the caller looked.
func (r *Reader) renew(ctx context.Context, seen int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.renewals == seen {
		properties, err := r.Renew(ctx)
		if err != nil {
			return false
		}
		r.Properties, r.renewals = properties, seen+1
	}
	return true
}

func splitURL(address string) (root, key string) {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, key, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority, key
}

// permissions says what a store calls the rights to read, to list and to write.
func permissions(root string) map[string]string {
	switch scheme, _, _ := strings.Cut(root, ":"); scheme {
	case "s3":
		return map[string]string{"read": "s3:GetObject and s3:ListBucket", "list": "s3:ListBucket", "write": "s3:PutObject"}
	case "oss":
		return map[string]string{"read": "oss:GetObject", "list": "oss:ListObjects", "write": "oss:PutObject"}
	case "gs":
		return map[string]string{"read": "storage.objects.get", "list": "storage.objects.list", "write": "storage.objects.create"}
	default:
		return map[string]string{"read": "act as Storage Blob Data Reader", "list": "act as Storage Blob Data Reader", "write": "act as Storage Blob Data Contributor"}
	}
}

// fetch returns a range of an object, or all from offset if length is negative, and the object's size.
func (r *Reader) fetch(ctx context.Context, address string, offset, length int64) (data []byte, size int64, err error) {
	timeout := requestTimeout + time.Duration(length/slowestRate)*time.Second
	if length < 0 {
		timeout = 5 * requestTimeout
	}
	err = r.request(ctx, address, "read", timeout, func(ctx context.Context, bucket *blob.Bucket, key string) error {
		var n int
		defer func() { r.Count(n) }()
		body, err := bucket.NewRangeReader(ctx, key, offset, length, nil)
		if err != nil {
			return err
		}
		defer func() { _ = body.Close() }()
		size = body.Size()
		if length < 0 {
			data, err = ReadWhole(body, size)
			n = len(data)
			return err
		}
		data = make([]byte, max(0, min(length, size-offset)))
		n, err = io.ReadFull(body, data)
		return err
	})
	return data, size, err
}

func (r *Reader) openRemote(ctx context.Context, address string, recordedSize int64) (File, error) {
	p := &part{Closer: io.NopCloser(nil)}
	p.ReaderAt = readerAt(func(into []byte, offset int64) (int, error) {
		if offset >= p.size {
			return 0, io.EOF
		}
		data, _, err := r.fetch(ctx, address, offset, min(int64(len(into)), p.size-offset))
		if err == nil && len(data) < len(into) {
			err = io.EOF
		}
		return copy(into, data), err
	})
	tail := min(max(recordedSize/tailShare, minTail), maxTail)
	if recordedSize > 2*tail {
		p.start = recordedSize - tail
	}
	var err error
	if p.held, p.size, err = r.fetch(ctx, address, p.start, 2*tail); Status(err) == http.StatusRequestedRangeNotSatisfiable {
		p.start = 0 // it is smaller than recorded
		p.held, p.size, err = r.fetch(ctx, address, 0, tail)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (r *Reader) listRemote(ctx context.Context, folder string) (entries []Entry, _ error) {
	const pageSize = 1000
	for token := blob.FirstPageToken; len(token) > 0; {
		err := r.request(ctx, folder+"/", "list", requestTimeout, func(ctx context.Context, bucket *blob.Bucket, prefix string) error {
			r.Count(0)
			page, next, err := bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
			if err != nil {
				return err
			}
			for _, o := range page {
				if name := strings.TrimSuffix(strings.TrimPrefix(o.Key, prefix), "/"); name != "" {
					entries = append(entries, Entry{Name: name, Folder: o.IsDir, Stamp: func() string { return fmt.Sprintf("%d %d %x", o.Size, o.ModTime.Unix(), o.MD5) }})
				}
			}
			token = next
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

var errScheme = errors.New("is not supported: use a local path, s3://, oss://, gs:// or abfss://")
