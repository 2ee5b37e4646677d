// What the cloud SDKs' calls do, as the command that does the same. The cloud rules then judge that command.
import { UNKNOWN } from '../facts/text.ts';
import type { Behaviour, FunctionCall } from './calls.ts';

/** Starts the value of a bucket's handle, or of all the objects in it. */
export const BUCKET = 'bucket://';

const bucketOf = ({ receiver }: FunctionCall) =>
  receiver?.text.startsWith(BUCKET) ? receiver.text.slice(BUCKET.length) : undefined;

function parameter({ args, named }: FunctionCall, name: string): string | undefined {
  return (named.get(name) ?? args[0]?.fields?.get(name))?.text;
}

const subject = (call: FunctionCall, name: string) => parameter(call, name) ?? call.args[0]?.text ?? UNKNOWN;

/** For a name so common that only AWS's own parameter marks it. */
function aws(command: string, name: string): Behaviour {
  return (call) => {
    const target = parameter(call, name);
    return target && call.runner.exec(['aws', ...command.split(' '), target]);
  };
}

function like(command: string, name: string): Behaviour {
  return (call) => call.runner.exec([...command.split(' '), subject(call, name)]);
}

const removeBucket = (call: FunctionCall, name: string | undefined) =>
  name && call.runner.exec(['aws', 's3', 'rb', name.startsWith(BUCKET) ? name : `s3://${name}`]);

export const CLOUD_CALLS: Readonly<Record<string, Behaviour>> = {
  'Bucket bucket get_bucket': (call) => BUCKET + subject(call, 'name'),
  'all list_blobs': (call) => (bucketOf(call) ? call.receiver?.text : undefined),
  'delete delete_blobs deleteFiles batch_delete': (call) => removeBucket(call, bucketOf(call)),
  'delete_bucket deleteBucket DeleteBucketCommand remove_bucket removeBucket': (call) =>
    removeBucket(call, subject(call, 'Bucket')),
  'delete_stack deleteStack DeleteStackCommand': aws('cloudformation delete-stack', 'StackName'),
  'delete_table deleteTable DeleteTableCommand': aws('dynamodb delete-table', 'TableName'),
  'delete_db_instance deleteDBInstance DeleteDBInstanceCommand': aws('rds delete-db-instance', 'DBInstanceIdentifier'),
  'delete_db_cluster deleteDBCluster DeleteDBClusterCommand': aws('rds delete-db-cluster', 'DBClusterIdentifier'),
  'delete_cluster deleteCluster DeleteClusterCommand': (call) =>
    aws('eks delete-cluster', 'name')(call) ?? aws('redshift delete-cluster', 'ClusterIdentifier')(call),
  'delete_container deleteContainer': like('az storage container delete', 'container'),
  'begin_delete beginDelete beginDeleteAndWait': (call) =>
    /^resource_?groups$/i.test(call.receiver?.name ?? '')
      ? like('az group delete', 'resource_group_name')(call)
      : undefined,
  'delete_namespace deleteNamespace': (call) =>
    call.named.has('dry_run') ? undefined : like('kubectl delete namespace', 'name')(call),
};
