package dev.tufa.server.cli;

import dev.tufa.formats.text.RowWriter;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.PrintStream;

/** Prints result sets, with an empty line between two. Rows are shown as soon as they are known. */
final class ResultPrinter {
  /** The formats of {@code --format}. */
  enum Style {
    TABLE,
    CSV,
    JSON
  }

  private final Style style;
  private final PrintStream out;
  private boolean printedAny;

  ResultPrinter(Style style, PrintStream out) {
    this.style = style;
    this.out = out;
  }

  void print(Outcome outcome, Execution query) throws IOException {
    // A bounded query that fails at once prints nothing.
    Batch first = outcome.live() ? Batch.empty(outcome.columns()) : query.next();
    if (printedAny) {
      out.write('\n');
    }
    printedAny = true;
    RowWriter writer =
        switch (style) {
          case TABLE -> new TableWriter(outcome.columns(), out);
          case CSV -> RowWriter.csv(outcome.columns(), out);
          case JSON -> RowWriter.json(outcome.columns(), out);
        };
    writer.writeHeader();
    try {
      for (Batch rows = first; rows != null; rows = query.next()) {
        writer.write(rows);
        if (outcome.live()) {
          writer.flush();
        }
        requireWritten();
      }
    } finally {
      writer.flush();
    }
    requireWritten();
  }

  private void requireWritten() {
    if (out.checkError()) {
      throw new TufaException(ErrorCode.FILE, "Standard output is closed or full.");
    }
  }
}
