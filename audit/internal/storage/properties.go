package storage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	icebergio "github.com/apache/iceberg-go/io"
	_ "github.com/apache/iceberg-go/io/gocloud" // registers S3, GCS and Azure
	"github.com/apache/iceberg-go/io/gocloud/blobfs"
	lru "github.com/hashicorp/golang-lru/v2"
	"gocloud.dev/blob"
)

// Properties configures a catalog and its object stores, under PyIceberg's names.
type Properties map[string]string

// With returns p with others laid over it.
func (p Properties) With(others ...Properties) Properties {
	merged := Properties{}
	for _, layer := range append([]Properties{p}, others...) {
		maps.Copy(merged, layer)
	}
	return merged
}

// Clients hold connections and credentials, so all audits share them.
var (
	clients, _ = lru.New[[sha256.Size]byte, *blob.Bucket](256)
	connecting sync.Mutex
)

func (p Properties) bucket(ctx context.Context, root string) (*blob.Bucket, error) {
	scheme, _, _ := strings.Cut(root, ":")
	if !slices.Contains(icebergio.GetRegisteredSchemes(), scheme) || scheme == "mem" {
		return nil, fmt.Errorf("%s:// %w", scheme, errScheme)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", root, p))
	connecting.Lock()
	defer connecting.Unlock()
	if bucket, ok := clients.Get(key); ok {
		return bucket, nil
	}
	files, err := icebergio.LoadFS(context.WithoutCancel(ctx), p.translate(root), root+"/")
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", root, err)
	}
	bucket := files.(*blobfs.FileIO).Bucket
	clients.Add(key, bucket)
	return bucket, nil
}

// translate gives properties the names that iceberg-go knows, and fills in from
// the environment what the clouds' clients would not find there by themselves.
func (p Properties) translate(root string) map[string]string {
	t := p.With()
	maps.DeleteFunc(t, func(key, value string) bool { return value == "" || key == "token" }) // the catalog's
	fill := func(key string, values ...string) {
		if value := cmp.Or(values...); t[key] == "" && value != "" {
			t[key] = value
		}
	}
	for _, name := range []string{"access-key-id", "secret-access-key", "session-token", "region"} {
		if name == "region" || p[icebergio.S3AccessKeyID] == "" {
			fill("s3."+name, p["client."+name])
		}
	}
	fill(icebergio.S3EndpointURL, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if t[icebergio.S3EndpointURL] != "" {
		fill(icebergio.S3Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
	}
	if strings.HasPrefix(root, "oss:") {
		fill(icebergio.S3ForceVirtualAddressing, "true") // OSS takes nothing else
	}

	if host := t[icebergio.GCSServiceHost]; host != "" && !strings.Contains(host, "/storage/v1") {
		t[icebergio.GCSServiceHost] = strings.TrimRight(host, "/") + "/storage/v1/"
	}
	if os.Getenv("STORAGE_EMULATOR_HOST") != "" {
		fill(icebergio.GCSNoAuth, "true")
	}

	host := root[strings.LastIndexAny(root, "@/")+1:]
	account, _, _ := strings.Cut(host, ".")
	fill(icebergio.ADLSConnectionStringPrefix+account, p["adls.connection-string"], os.Getenv("AZURE_STORAGE_CONNECTION_STRING"))
	fill(icebergio.ADLSSasTokenPrefix+host, p["adls.sas-token"], p[icebergio.ADLSSasTokenPrefix+account])
	if fill(icebergio.ADLSSharedKeyAccountKey, p["adls.account-key"]); t[icebergio.ADLSSharedKeyAccountKey] != "" {
		fill(icebergio.ADLSSharedKeyAccountName, p["adls.account-name"], account)
	}
	return t
}
