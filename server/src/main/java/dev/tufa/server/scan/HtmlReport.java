package dev.tufa.server.scan;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.html.HtmlEscapers;
import dev.tufa.server.chart.Assets;
import dev.tufa.server.chart.Trace;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A scan as one page, which needs no other file and no network: a list of the incidents, each of
 * which leads to its place on a chart.
 */
public final class HtmlReport {
  private static final int MOST_INCIDENTS = 10_000;

  /** Series with no incident are drawn while there are fewer charts than this. */
  private static final int LEAST_CHARTS = 60;

  /** Shared among the charts. It keeps the page under about 20 MB. */
  private static final int RUNS = 100_000;

  private static final int MOST_RUNS_PER_CHART = 30_000;
  private static final List<String> SCRIPTS =
      List.of("format.js", "chart/scale.js", "chart/plot.js", "chart/report.js");

  private static final ObjectMapper JSON = new ObjectMapper();

  private HtmlReport() {}

  public static String of(Scan scan) throws IOException {
    List<Incident> incidents =
        scan.incidents().stream()
            .sorted(Comparator.comparingDouble(incident -> -incident.worst().score()))
            .limit(MOST_INCIDENTS)
            .toList();
    Set<Series> chosen = new LinkedHashSet<>(incidents.stream().map(Incident::series).toList());
    scan.series().stream().takeWhile(next -> chosen.size() < LEAST_CHARTS).forEach(chosen::add);
    int runs = Math.min(MOST_RUNS_PER_CHART, RUNS / Math.max(1, chosen.size()));
    StringBuilder charts = new StringBuilder();
    Map<Series, Integer> numbers = new HashMap<>();
    for (Map.Entry<Series, Trace> chart :
        scan.trace(List.copyOf(chosen), runs / 2 * 2).entrySet()) {
      charts.append(section(scan, numbers.size(), chart.getKey(), chart.getValue()));
      numbers.put(chart.getKey(), numbers.size());
    }
    List<String> summary = new ArrayList<>(scan.summary());
    int count = scan.incidents().size();
    summary.add(
        "Incidents: "
            + count
            + (count > incidents.size()
                ? ", of which the worst " + MOST_INCIDENTS + " are listed."
                : "."));
    if (chosen.size() < scan.series().size()) {
      summary.add("Of the series, " + chosen.size() + " are drawn, those with incidents first.");
    }
    return """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <link rel="icon" href="data:,">
        <title>%s: Tufa scan</title>
        <style>%s%s</style>
        <main>
        <h1>%s</h1>
        <p class="note">%s Drag over a chart to zoom, and double-click to go back.</p>
        %s%s
        <section><h2>Watch for these live</h2><pre>%s</pre></section>
        </main>
        <script>/* uPlot. %s */%s</script>
        <script type="module">%s</script>
        </html>
        """
        .formatted(
            escape(String.valueOf(scan.request.file().getFileName())),
            Assets.get("uplot.css"),
            Assets.get("style.css"),
            escape(String.valueOf(scan.request.file().getFileName())),
            escape(String.join(" ", summary)),
            incidents.isEmpty() ? "" : list(new IncidentTable(scan, true), incidents, numbers),
            charts,
            escape(WatchScript.of(scan)),
            Assets.get("uplot.txt"),
            Assets.get("uplot.js"),
            script());
  }

  /** The modules as one, which needs no imports. */
  private static String script() {
    return SCRIPTS.stream()
        .map(name -> Assets.get(name).replaceAll("(?m)^import [^;]*;", ""))
        .collect(joining());
  }

  private static String section(Scan scan, int number, Series series, Trace trace)
      throws IOException {
    String key = series.key.stream().map(String::valueOf).collect(joining(", "));
    return """
        <section id="chart-%s"><header><h2>%s</h2><span class="note">Incidents: %s</span>
        <a class="end" href="#incidents">Back to the list</a></header>
        <div class="chart" data-timed="%s" data-trace="%s"></div></section>
        """
        .formatted(
            number,
            escape((key.isEmpty() ? "" : key + ": ") + scan.schema.column(series.column).name()),
            series.incidents.size(),
            scan.roles.time() >= 0,
            escape(JSON.writeValueAsString(trace.picture())));
  }

  private static String list(
      IncidentTable table, List<Incident> incidents, Map<Series, Integer> charts) {
    Schema columns = table.columns();
    Batch rows = table.rows(incidents, incidents.size());
    StringBuilder html =
        new StringBuilder(
            "<section id=\"incidents\"><h2>Incidents, worst first</h2><div class=\"scroll tall\"><table><tr>");
    for (Column column : columns.columns()) {
      html.append(cell("th", column.type(), escape(column.name())));
    }
    for (int row = 0; row < rows.size(); row++) {
      Incident incident = incidents.get(row);
      html.append("<tr>");
      for (int i = 0; i < columns.size(); i++) {
        Object value = rows.column(i).get(row);
        String text = value == null ? "NULL" : escape(Values.format(columns.type(i), value));
        String link =
            "<a href=\"#incident-%s\" data-chart=\"chart-%s\" data-start=\"%s\" data-end=\"%s\">%s</a>"
                .formatted(
                    row + 1, charts.get(incident.series()), incident.start(), incident.end(), text);
        html.append(cell("td", columns.type(i), i == 0 ? link : text));
      }
    }
    return html + "</table></div></section>";
  }

  private static String cell(String tag, DataType type, String html) {
    return "<%1$s class=\"%2$s\">%3$s</%1$s>"
        .formatted(tag, type.isNumeric() ? "number" : "", html);
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}
