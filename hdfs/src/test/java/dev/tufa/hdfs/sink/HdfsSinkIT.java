package dev.tufa.hdfs.sink;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Readings;
import dev.tufa.testing.servers.TufaProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HdfsSinkIT {
  private static final org.apache.hadoop.fs.Path FILE =
      new org.apache.hadoop.fs.Path("/plant/hot.jsonl");

  @TempDir Path folder;
  private MiniDFSCluster cluster;

  @BeforeEach
  void start() throws IOException {
    Configuration configuration = new Configuration();
    configuration.set("dfs.client.block.write.replace-datanode-on-failure.policy", "NEVER");
    configuration.set("dfs.heartbeat.interval", "1");
    configuration.set("dfs.namenode.safemode.extension", "0");
    for (String server : List.of("rpc", "servicerpc", "http")) {
      configuration.set("dfs.namenode." + server + "-bind-host", "127.0.0.1");
    }
    cluster =
        new MiniDFSCluster.Builder(configuration, folder.resolve("hdfs").toFile())
            .nameNodePort(Loopback.freePort())
            .build();
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private String content() throws IOException {
    try (InputStream in = cluster.getFileSystem().open(FILE)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private void awaitHot(int count) throws InterruptedException {
    eventually(
        () ->
            assertThat(Readings.numbers(content().lines().toList()))
                .isEqualTo(Readings.hot(0, count)));
  }

  private String sink() {
    return "CREATE SINK saved FROM hot WITH (type = 'hdfs', path = 'hdfs://127.0.0.1:%d%s')"
        .formatted(cluster.getNameNodePort(), FILE);
  }

  @Test
  void anErasureCodedFolderGetsAReplicatedFile() throws Exception {
    DistributedFileSystem system = cluster.getFileSystem();
    system.mkdirs(FILE.getParent());
    system.setErasureCodingPolicy(FILE.getParent(), "RS-6-3-1024k");
    system.create(FILE).close();
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, Readings.DETECTOR, Readings.copy(folder, 0, 30), sink());
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, last_error FROM sys.connectors"))
                  .contains("failing", "Move it away"));
      system.delete(FILE, false);
      awaitHot(30);
      tufa.run(Readings.copy(folder, 30, 60));
      awaitHot(60);
    }
  }

  @Test
  void neitherAnOutageNorAKillLosesOrRepeatsARow() throws Exception {
    Path data = folder.resolve("data");
    try (TufaProcess tufa = new TufaProcess(data, Map.of())) {
      tufa.run(Readings.STREAM, Readings.DETECTOR, Readings.copy(folder, 0, 30), sink());
      awaitHot(30);

      tufa.run(Readings.copy(folder, 30, 3000));
      cluster.shutdownNameNode(0);
      tufa.run(Readings.copy(folder, 3000, 6000));
      cluster.restartNameNode(true);
      awaitHot(6000);

      tufa.run(Readings.copy(folder, 6000, 30_000));
    }
    try (Sql tufa = Sql.inFolder(data)) {
      awaitHot(30_000);
      eventually(() -> assertThat(tufa.text("SELECT lag_rows FROM sys.connectors")).isEqualTo("0"));
    }

    // What a kill in the middle of a write leaves: half a line, in a file that is still leased.
    try (FileSystem dead = cluster.getNewFileSystemInstance(0)) {
      FSDataOutputStream torn = dead.append(FILE);
      torn.write("{\"time\":\"2024-01-01T08:2".getBytes(StandardCharsets.UTF_8));
      torn.hflush();
      try (Sql tufa = Sql.inFolder(data)) {
        tufa.run(Readings.copy(folder, 30_000, 30_030));
        awaitHot(30_030);
        assertThatThrownBy(torn::close).isInstanceOf(IOException.class);
      }
    }
  }
}
