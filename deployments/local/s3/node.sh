# shellcheck shell=bash disable=SC2154 # cluster.sh sets dir and port.
# versitygw, which serves a folder through S3's protocol. launch_s3 runs in the node's own folder.

has_s3() { [[ -d $dir/s3 ]]; }
s3_url() { echo "http://127.0.0.1:$((port + 5))"; }
s3_key=hourgate s3_secret=hourgate-secret

# The SDKs must look for credentials nowhere else.
s3_env() {
  echo "export AWS_ACCESS_KEY_ID=$s3_key AWS_SECRET_ACCESS_KEY=$s3_secret AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true"
}

launch_s3() {
  mkdir -p data/buckets/hourgate data/users
  exec -a "hourgate.node=$PWD/" "$(versitygw)" --access "$s3_key" --secret "$s3_secret" --port "127.0.0.1:$((port + 5))" \
    --iam-dir "$PWD/data/users" --keep-alive --quiet posix data/buckets
}
