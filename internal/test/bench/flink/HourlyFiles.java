import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.BucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.SimpleVersionedStringSerializer;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The benchmark's Flink job: a whole topic to hourly folders of compressed lines, exactly once. */
public final class HourlyFiles {
  private static final int PARALLELISM = 2;
  // As hourgate's commit.age. The end of the input brings a checkpoint too.
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofMinutes(10);
  private static final int BUFFER_BYTES = 128 << 10;
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private HourlyFiles() {}

  /** Takes BROKERS TOPIC CODEC OUT CHECKPOINTS, the last two as absolute paths. */
  public static void main(String[] args) throws Exception {
    Codec codec = Codec.valueOf(args[2]);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(PARALLELISM, settings(args[4]));
    env.enableCheckpointing(CHECKPOINT_INTERVAL.toMillis(), CheckpointingMode.EXACTLY_ONCE);
    env.fromSource(source(args[0], args[1]), WatermarkStrategy.noWatermarks(), "kafka")
        .sinkTo(
            FileSink.forBulkFormat(new Path("file", null, args[3]), codec)
                .withBucketAssigner(new HourOfRecord())
                .withOutputFileConfig(OutputFileConfig.builder().withPartSuffix(codec.suffix).build())
                .build());
    env.execute("hourly files");

    announceStart(); // An empty topic has no first record.
    System.out.println("done {}");
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void announceStart() {
    if (STARTED.compareAndSet(false, true)) {
      System.out.println("started");
    }
  }

  private static Configuration settings(String checkpoints) {
    Configuration settings = new Configuration();
    for (String key :
        new String[] {
          "jobmanager.bind-host", "jobmanager.rpc.address", "rest.address", "rest.bind-address",
          "taskmanager.bind-host", "taskmanager.host"
        }) {
      settings.setString(key, "127.0.0.1");
    }
    settings.setString("rest.bind-port", "0");
    settings.setString("execution.runtime-mode", "STREAMING");
    settings.setString("execution.checkpointing.dir", "file://" + checkpoints);
    settings.setString("pipeline.object-reuse", "true");
    // A run that had to recover is no measurement.
    settings.setString("restart-strategy.type", "none");
    // The job is one chain: nothing crosses the network stack, and there is no keyed state.
    settings.setString("taskmanager.memory.network.min", "2m");
    settings.setString("taskmanager.memory.network.max", "2m");
    settings.setString("taskmanager.memory.managed.size", "0");
    return settings;
  }

  private static KafkaSource<byte[]> source(String brokers, String topic) {
    return KafkaSource.<byte[]>builder()
        .setBootstrapServers(brokers)
        .setTopics(topic)
        .setStartingOffsets(OffsetsInitializer.earliest())
        .setBounded(OffsetsInitializer.latest())
        .setDeserializer(new Values())
        .setProperty("isolation.level", "read_committed")
        // Small fetches die young; with larger ones the collector spends its time copying them.
        .setProperty("fetch.max.bytes", String.valueOf(2 << 20))
        .setProperty("receive.buffer.bytes", String.valueOf(1 << 20))
        .setProperty("register.consumer.metrics", "false")
        .setProperty("enable.metrics.push", "false")
        .build();
  }

  /** Passes on each record's value as it is. Start-up ends when the first one arrives. */
  private static final class Values implements KafkaRecordDeserializationSchema<byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<byte[]> out) {
      if (!STARTED.get()) {
        announceStart();
      }
      if (record.value() != null) {
        out.collect(record.value());
      }
    }

    @Override
    public TypeInformation<byte[]> getProducedType() {
      return PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    }
  }

  /** Names a folder after the hour in a record's dt, found by a search and not by parsing. */
  private static final class HourOfRecord implements BucketAssigner<byte[], String> {
    private static final long serialVersionUID = 1;
    private static final byte[] KEY = "\"dt\":\"".getBytes(StandardCharsets.US_ASCII);
    private static final int HOUR_BYTES = "2006-01-02T15".length();
    private static final String NO_TIME = "no-time";

    private final byte[] lastHour = new byte[HOUR_BYTES];
    private String lastFolder = NO_TIME;

    @Override
    public String getBucketId(byte[] record, Context context) {
      for (int key = 0; key + KEY.length + HOUR_BYTES <= record.length; key++) {
        int value = key + KEY.length;
        if (record[key + 1] == KEY[1] && Arrays.equals(record, key, value, KEY, 0, KEY.length)) {
          return folder(record, value);
        }
      }
      return NO_TIME;
    }

    private String folder(byte[] record, int value) {
      if (!Arrays.equals(record, value, value + HOUR_BYTES, lastHour, 0, HOUR_BYTES)) {
        System.arraycopy(record, value, lastHour, 0, HOUR_BYTES);
        String hour = new String(lastHour, StandardCharsets.US_ASCII);
        lastFolder = hour.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d") ? hour : NO_TIME;
      }
      return lastFolder;
    }

    @Override
    public SimpleVersionedSerializer<String> getSerializer() {
      return SimpleVersionedStringSerializer.INSTANCE;
    }
  }

  private enum Codec implements BulkWriter.Factory<byte[]> {
    gzip(".gz"),
    zstd(".zst");

    final String suffix;

    Codec(String suffix) {
      this.suffix = suffix;
    }

    @Override
    public BulkWriter<byte[]> create(FSDataOutputStream file) throws IOException {
      OutputStream out = new LeftOpen(file);
      return new Lines(this == gzip ? new FastGzip(out) : new ZstdOutputStreamNoFinalizer(out));
    }
  }

  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }

  /** Closing a compressor frees its native memory, but the file is for Flink to close. */
  private static final class LeftOpen extends BufferedOutputStream {
    LeftOpen(OutputStream file) {
      super(file, BUFFER_BYTES);
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }

  /** Gives the compressor large blocks, since each call crosses into native code. */
  private static final class Lines implements BulkWriter<byte[]> {
    private final OutputStream out;

    Lines(OutputStream compressor) {
      out = new BufferedOutputStream(compressor, BUFFER_BYTES);
    }

    @Override
    public void addElement(byte[] record) throws IOException {
      out.write(record);
      out.write('\n');
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void finish() throws IOException {
      out.close();
    }
  }
}
