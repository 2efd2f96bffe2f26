package dev.tufa.formats.text;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.LineNumberReader;
import java.io.Reader;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reading of a file's text. If it takes long, it logs how far it has come. */
final class OpenFile implements Closeable {
  /** Apart from other loggers, so that a command line can show just this one. */
  private static final Logger PROGRESS = LoggerFactory.getLogger("dev.tufa.progress");

  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final String name;
  private final BufferedReader text;
  private final FileChannel channel;
  private long reportedNanos = System.nanoTime();

  OpenFile(String name, BufferedReader text, FileChannel channel) {
    this.name = name;
    this.text = text;
    this.channel = channel;
  }

  Reader text() {
    return text;
  }

  /** The text from a line on. The first is 1. */
  Reader textFrom(long line) throws IOException {
    for (long at = 1; at < line; at++) {
      text.readLine();
    }
    return text;
  }

  /** The first lines from one on, ended by line feeds. Those above it are left empty. */
  String head(int line) throws IOException {
    StringBuilder head = new StringBuilder("\n".repeat(line - 1));
    LineNumberReader lines = new LineNumberReader(textFrom(line));
    for (int c;
        lines.getLineNumber() < 250 && head.length() < 4 << 20 && (c = lines.read()) >= 0; ) {
      head.append((char) c);
    }
    return head.toString();
  }

  /** The share of the file that has been read. Parsers close it when they reach its end. */
  double progress() throws IOException {
    try {
      return (double) channel.position() / (double) Math.max(1, channel.size());
    } catch (ClosedChannelException e) {
      return 1;
    }
  }

  void report(String activity, long rows) throws IOException {
    if (System.nanoTime() - reportedNanos > REPORT_NANOS) {
      reportedNanos = System.nanoTime();
      PROGRESS.info("{} '{}': {}%, {} rows", activity, name, (int) (progress() * 100), rows);
    }
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
