package dev.tufa.hdfs.sink;

import dev.tufa.connectors.file.FileDelivery;
import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.jspecify.annotations.Nullable;

/** Appends to a file in HDFS, through Hadoop's own client. */
final class HdfsSink implements Sink {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          // Retries are ours, so that a failure shows at once.
          "ipc.client.connect.max.retries", "0",
          "ipc.client.connect.max.retries.on.timeouts", "0",
          "ipc.client.rpc-timeout.ms", "60000",
          // A cluster of three nodes or fewer has no spare to replace a failed one.
          "dfs.client.block.write.replace-datanode-on-failure.best-effort", "true",
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "50",
          "dfs.client.block.write.locateFollowingBlock.retries", "8");

  private final Path path;
  private final @Nullable String user;
  private final Map<String, String> settings;
  private final RowWriter.Factory format;
  private final Schema schema;

  HdfsSink(SinkSetup setup) {
    Settings options = setup.options();
    String url = options.required("path");
    if (!url.matches("hdfs://[\\w.:-]*/[^:]*[^:/]")) {
      throw options.invalid("path", "a file's URL, such as 'hdfs://namenode:8020/plant/hot.jsonl'");
    }
    path = new Path(url);
    user = options.find("user");
    settings = options.withPrefix("hadoop.");
    format = FileDelivery.format(options, url);
    schema = setup.schema();
  }

  @Override
  public String address() {
    return path.toString();
  }

  @Override
  public void check() {
    Format.requireText(path.getName());
  }

  @Override
  public long paceMillis() {
    return 500;
  }

  @Override
  public Delivery connect(Progress progress) throws IOException, InterruptedException {
    // Hadoop finds its own classes through the thread, and this thread is the sink's alone.
    Thread.currentThread().setContextClassLoader(HdfsSink.class.getClassLoader());
    Configuration configuration = new Configuration();
    DEFAULTS.forEach(configuration::set);
    settings.forEach(configuration::set);
    FileSystem system =
        user == null
            ? FileSystem.newInstance(path.toUri(), configuration)
            : FileSystem.newInstance(path.toUri(), configuration, user);
    try {
      HdfsFile file = new HdfsFile((DistributedFileSystem) system, path);
      file.length();
      return new FileDelivery(file, format, schema, progress);
    } catch (IOException | RuntimeException e) {
      system.close();
      throw e;
    }
  }
}
