package dev.tufa.server.cli;

import dev.tufa.jdbc.metadata.Product;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;
import java.util.logging.Logger;
import org.jline.reader.History;
import org.jline.reader.LineReader;
import org.jline.reader.impl.LineReaderImpl;
import org.jspecify.annotations.Nullable;
import sqlline.SqlLine;

/** The interactive prompt: sqlline, set to show each row as it comes. */
final class Shell {
  private static final String URL = "jdbc:tufa-shell:";

  /** Opens the connection that the command line describes. */
  interface Connector {
    Connection connect() throws SQLException;
  }

  private Shell() {}

  static int run(Connector connector, ResultPrinter.Style format) throws IOException, SQLException {
    // A mistake in the options is reported as by any other command, and not at a prompt.
    connector.connect().close();
    // sqlline prints a timestamp in the JVM's zone, and here it is to read as it is written in SQL.
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    DriverManager.registerDriver(new Handover(connector));
    String[] arguments = {
      "-u",
      URL,
      "-n",
      "",
      "-p",
      "",
      "--incremental=true",
      "--incrementalBufferRows=0",
      "--isolation=TRANSACTION_NONE",
      "--outputformat=" + format.name().toLowerCase(Locale.ROOT),
      "--prompt=tufa> ",
      "--timestampFormat=yyyy-MM-dd HH:mm:ss.SSS",
      "--nullValue=NULL",
    };
    return new Prompt().begin(arguments, null, false) == SqlLine.Status.OK ? 0 : 1;
  }

  private static final class Prompt extends SqlLine {
    private final History history = new SecretlessHistory();

    @Override
    public LineReader getConsoleReader(InputStream input, History own) throws IOException {
      LineReader reader = super.getConsoleReader(input, history);
      ((LineReaderImpl) reader).setHistory(history);
      return reader;
    }
  }

  /** Gives sqlline, which knows only URLs, a connection with no password or path in its URL. */
  private record Handover(Connector connector) implements Driver {
    @Override
    public @Nullable Connection connect(String url, Properties ignored) throws SQLException {
      return acceptsURL(url) ? connector.connect() : null;
    }

    @Override
    public boolean acceptsURL(String url) {
      return url.equals(URL);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties ignored) {
      return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
      return Product.MAJOR;
    }

    @Override
    public int getMinorVersion() {
      return Product.MINOR;
    }

    @Override
    public boolean jdbcCompliant() {
      return false;
    }

    @Override
    public Logger getParentLogger() {
      return Logger.getGlobal();
    }
  }
}
