package dev.tufa.hdfs.sink;

import dev.tufa.connectors.file.AppendOnlyFile;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.connectors.worker.Worker;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** A file in HDFS. It is closed after each write, so that every reader sees its whole length. */
record HdfsFile(DistributedFileSystem system, Path path) implements AppendOnlyFile {
  @Override
  public long length() throws IOException {
    if (!system.exists(path)) {
      // In an erasure-coded folder, only a file that is replicated takes appends.
      system.createFile(path).recursive().replicate().build().close();
    }
    // A writer that died still holds the lease, and the length is open until that is taken back.
    if (!system.isFileClosed(path) && !system.recoverLease(path) && !awaitClosed()) {
      throw new IOException("HDFS is still recovering " + path + " from its last writer.");
    }
    FileStatus status = system.getFileStatus(path);
    if (status.isErasureCoded()) {
      throw new Refusal(
          "HDFS cannot append to "
              + path
              + ", which is erasure-coded. Move it away, and Tufa makes a replicated one.");
    }
    return status.getLen();
  }

  /** Asking for the lease again would start its recovery over, so that is left time to finish. */
  private boolean awaitClosed() throws IOException {
    for (int tries = 0; tries < 100; tries++) {
      try {
        Thread.sleep(Worker.POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
      if (system.isFileClosed(path)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public byte[] read(long position, int count) throws IOException {
    try (FSDataInputStream in = system.open(path)) {
      byte[] bytes = new byte[count];
      in.readFully(position, bytes);
      return bytes;
    }
  }

  @Override
  public void append(byte[] bytes, int from, int count) throws IOException {
    try (FSDataOutputStream out = system.append(path)) {
      out.write(bytes, from, count);
      out.hsync();
    }
  }

  @Override
  public void close() throws IOException {
    system.close();
  }
}
