package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
)

// StartMinIO starts an empty MinIO.
func StartMinIO() (*Server, error) {
	return start(1, func(s *Server, ports []string) error {
		s.env = []string{
			"MINIO_ROOT_USER=" + s.AccessKey, "MINIO_ROOT_PASSWORD=" + s.SecretKey,
			"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_CI_CD=on",
			"MC_CONFIG_DIR=mc", "MC_HOST_store=" + s.Alias(),
		}
		s.Limit = func(bucket string, bytes int) error {
			return s.runAll(fmt.Sprintf("mc quota set store/%s --size %d", bucket, bytes))
		}
		return s.spawn("minio", "server", "--quiet", "--address", "127.0.0.1:"+ports[0], "--certs-dir", "certs", "data")
	})
}

// Alias returns the endpoint with the keys in it, as mc takes it.
func (s *Server) Alias() string {
	return strings.Replace(s.Endpoint, "//", "//"+s.AccessKey+":"+s.SecretKey+"@", 1)
}

// StartSeaweedFS starts an empty SeaweedFS.
func StartSeaweedFS() (*Server, error) {
	services := []string{"s3", "master", "volume", "filer"}
	return start(2*len(services), func(s *Server, ports []string) error {
		args := []string{
			"weed", "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0",
			"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=1000",
			"-volume.minFreeSpace=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
		}
		for i, service := range services {
			args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
		}
		s.env = []string{"AWS_ACCESS_KEY_ID=" + s.AccessKey, "AWS_SECRET_ACCESS_KEY=" + s.SecretKey}
		return s.spawn(args...)
	})
}

const garageConfig = `metadata_dir = "meta"
data_dir = "data"
replication_factor = 1
rpc_bind_addr = "127.0.0.1:%[2]s"
rpc_public_addr = "127.0.0.1:%[2]s"
rpc_secret = "%[3]x"
[s3_api]
s3_region = "garage"
api_bind_addr = "127.0.0.1:%[1]s"
`

// StartGarage starts an empty Garage of one node.
func StartGarage() (*Server, error) {
	return start(2, func(s *Server, ports []string) error {
		s.AccessKey, s.SecretKey = fmt.Sprintf("GK%x", random(12)), fmt.Sprintf("%x", random(32))
		s.env = []string{"GARAGE_CONFIG_FILE=garage.toml", "RUST_LOG=warn"}
		s.Limit = func(bucket string, bytes int) error {
			// A bucket that was made through S3 has its name only for its owner, and an ID for everyone.
			list, err := s.Run("garage", "bucket", "list")
			for line := range strings.Lines(list) {
				if strings.Contains(line, bucket) {
					return s.runAll(fmt.Sprintf("garage bucket set-quotas %s --max-size %d",
						strings.Fields(line)[0], bytes))
				}
			}
			return errors.Join(fmt.Errorf("no bucket %s is listed", bucket), err)
		}
		if err := s.write("garage.toml", fmt.Sprintf(garageConfig, ports[0], ports[1], random(32))); err != nil {
			return err
		}
		if err := s.spawn("garage", "server"); err != nil {
			return err
		}
		if err := s.await(func(context.Context) error { return s.runAll("garage status") }); err != nil {
			return err
		}
		address, err := s.Run("garage", "node", "id", "--quiet")
		if err != nil {
			return err
		}
		node, _, _ := strings.Cut(address, "@")
		return s.runAll(
			"garage layout assign --zone test --capacity 1G "+node,
			"garage layout apply --version 1",
			"garage key import --yes "+s.AccessKey+" "+s.SecretKey,
			"garage key allow --create-bucket "+s.AccessKey,
		)
	})
}

// cephConfig keeps one copy of everything, in memory. With no cache of quotas or buckets, a change holds at once.
const cephConfig = `[global]
fsid = %[3]s
mon host = v2:127.0.0.1:%[2]s
public addr = 127.0.0.1
cluster addr = 127.0.0.1
auth cluster required = none
auth service required = none
auth client required = none
ms mon client mode = crc
run dir = %[4]s
log file = %[4]s/$name.log
mon cluster log file = %[4]s/cluster.log
mon data = %[4]s/mon
mon data avail crit = 0
osd data = %[4]s/osd
rgw data = %[4]s/rgw
paxos propose interval = 0.05
osd objectstore = memstore
osd pool default size = 1
osd pool default pg num = 4
osd crush chooseleaf type = 0
rgw cache enabled = false
rgw frontends = beast endpoint=127.0.0.1:%[1]s
`

// StartCeph starts an empty Ceph gateway, with a monitor and one OSD. It needs Debian's ceph-mon, ceph-osd and radosgw.
func StartCeph() (*Server, error) {
	return start(2, func(s *Server, ports []string) error {
		id := random(16)
		fsid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		s.env = []string{"CEPH_CONF=" + s.folder + "/ceph.conf"}
		s.Limit = func(bucket string, bytes int) error {
			scope := "--quota-scope bucket --bucket " + bucket
			return s.runAll(fmt.Sprintf("radosgw-admin quota set %s --max-size %d", scope, bytes),
				"radosgw-admin quota enable "+scope)
		}
		if err := s.write("ceph.conf", fmt.Sprintf(cephConfig, ports[0], ports[1], fsid, s.folder)); err != nil {
			return err
		}
		for _, step := range []struct {
			prepare []string
			daemon  string
		}{
			{[]string{
				"mkdir mon osd rgw",
				"monmaptool --create --fsid " + fsid + " --addv a [v2:127.0.0.1:" + ports[1] + "] monmap",
				"ceph-mon --mkfs -i a --monmap monmap",
			}, "ceph-mon -f -i a"},
			{[]string{"ceph osd create", "ceph-osd --mkfs -i 0"}, "ceph-osd -f -i 0"},
			{[]string{
				"radosgw-admin user create --uid test --display-name test --access-key " + s.AccessKey + " --secret " +
					s.SecretKey,
			}, "radosgw -f"},
		} {
			if err := s.runAll(step.prepare...); err != nil {
				return err
			}
			if err := s.spawn(strings.Fields(step.daemon)...); err != nil {
				return err
			}
		}
		return nil
	})
}

func random(count int) []byte {
	bytes := make([]byte, count)
	_, _ = rand.Read(bytes) // It never fails.
	return bytes
}
