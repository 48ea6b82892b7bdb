package com.linkedin.camus.etl.kafka.common;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/**
 * A key with the name and layout of Camus's, and a program that has Hadoop write files of them.
 *
 * <p>Arguments: FOLDER KEYS KEYS_PER_SYNC MODE..., where a mode is none, record-CODEC or
 * block-CODEC. The files in hadoop/ were written with 4 keys and 2 per sync.
 */
public final class EtlKey implements Writable {
  private final int n;

  private EtlKey(int n) {
    this.n = n;
  }

  // numberedKeys in the Go tests has the same values.
  @Override
  public void write(DataOutput out) throws IOException {
    long offset = 20_000_000_000L + n;
    out.writeUTF(n % 2 == 0 ? "" : "1012");
    out.writeInt(n);
    out.writeLong(offset - 1);
    out.writeLong(offset);
    out.writeLong(0xCAFEF00DL);
    out.writeUTF("web.request_" + n % 3);
    out.writeLong(1_439_661_148_000L + n);
    out.writeUTF("");
    out.writeUTF("");
    MapWritable map = new MapWritable();
    map.put(new Text("message.size"), new LongWritable(n));
    map.put(new Text("server"), new Text("unknown_server"));
    map.put(new Text("service"), new Text("unknown_service"));
    map.write(out);
  }

  @Override
  public void readFields(DataInput in) {
    throw new UnsupportedOperationException("only written");
  }

  public static void main(String[] args) throws IOException {
    for (int i = 3; i < args.length; i++) {
      writeFile(args[0], args[i], Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    }
  }

  private static void writeFile(String folder, String mode, int keys, int keysPerSync)
      throws IOException {
    Configuration conf = new Configuration();
    String[] parts = mode.split("-");
    CompressionType type = CompressionType.valueOf(parts[0].toUpperCase(java.util.Locale.ROOT));
    CompressionCodec codec =
        parts.length == 1 ? null : new CompressionCodecFactory(conf).getCodecByName(parts[1]);
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("mode"), new Text(mode));
    try (FSDataOutputStream out =
            new FSDataOutputStream(new java.io.FileOutputStream(folder + "/" + mode), null);
        Writer writer =
            SequenceFile.createWriter(
                conf,
                Writer.stream(out),
                Writer.keyClass(EtlKey.class),
                Writer.valueClass(NullWritable.class),
                Writer.metadata(metadata),
                Writer.compression(type, codec))) {
      for (int n = 0; n < keys; n++) {
        if (n > 0 && n % keysPerSync == 0) {
          writer.sync();
        }
        writer.append(new EtlKey(n), NullWritable.get());
      }
    }
  }
}
