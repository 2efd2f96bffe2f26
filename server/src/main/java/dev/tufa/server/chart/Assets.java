package dev.tufa.server.chart;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The files of the console and of scan's report, which are read from our jars. */
public final class Assets {
  private static final String WEBJARS = "/META-INF/resources/webjars/";

  // The libraries' folders on the class path.
  public static final String PREACT = WEBJARS + "preact/10.28.0/";
  public static final String ACE = WEBJARS + "ace-builds/1.41.0/";
  public static final String UPLOT = WEBJARS + "uplot/1.6.30/";

  private static final Map<String, String> LIBRARY =
      Map.of(
          "preact.js", PREACT + "dist/preact.module.js",
          "preact-hooks.js", PREACT + "hooks/dist/hooks.module.js",
          "ace.js", ACE + "src-min-noconflict/ace.js",
          "ace-sql.js", ACE + "src-min-noconflict/mode-sql.js",
          "ace-completion.js", ACE + "src-min-noconflict/ext-language_tools.js",
          "uplot.js", UPLOT + "dist/uPlot.iife.min.js",
          "uplot.css", UPLOT + "dist/uPlot.min.css",
          "uplot.txt", UPLOT + "LICENSE");
  private static final Pattern OWN_NAME = Pattern.compile("([a-z]+/)?[a-z-]+\\.(html|css|js|svg)");

  private Assets() {}

  public static Optional<String> find(String name) {
    String path =
        LIBRARY.getOrDefault(
            name, OWN_NAME.matcher(name).matches() ? "/dev/tufa/server/web/" + name : null);
    try (InputStream in = path == null ? null : Assets.class.getResourceAsStream(path)) {
      return in == null
          ? Optional.empty()
          : Optional.of(new String(in.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String get(String name) {
    return find(name).orElseThrow();
  }
}
