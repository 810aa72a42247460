package storage

import (
	"context"
	"errors"
	"os"

	"gocloud.dev/blob"
)

// Only publishing writes, and only files under names that nobody else knows yet.

// Write stores a new file.
func (r *Reader) Write(ctx context.Context, address string, data []byte) error {
	if IsURL(address) {
		return r.request(ctx, address, "write", 5*requestTimeout, func(ctx context.Context, bucket *blob.Bucket, key string) error {
			return bucket.WriteAll(ctx, key, data, nil)
		})
	}
	f, err := os.OpenFile(address, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // the table's other readers need it, as far as the umask allows
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

// Remove deletes a file that Write stored.
func (r *Reader) Remove(ctx context.Context, address string) error {
	if IsURL(address) {
		return r.request(ctx, address, "write", requestTimeout, func(ctx context.Context, bucket *blob.Bucket, key string) error { return bucket.Delete(ctx, key) })
	}
	return os.Remove(address)
}
