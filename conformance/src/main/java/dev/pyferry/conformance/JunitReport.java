package dev.pyferry.conformance;

import dev.pyferry.internal.trace.Literals;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes verdicts as JUnit XML. A failure's text is already printable, and the writer escapes the rest. */
final class JunitReport {
    private JunitReport() {}

    static void write(List<Verdict> verdicts, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "pyferry conform");
            xml.writeAttribute("tests", "" + verdicts.size());
            xml.writeAttribute(
                    "failures", "" + verdicts.stream().filter(Verdict::failed).count());
            xml.writeAttribute(
                    "skipped", "" + verdicts.stream().filter(Verdict::skipped).count());
            for (Verdict verdict : verdicts) {
                write(verdict, xml);
            }
            xml.writeEndDocument();
            xml.flush();
        } catch (XMLStreamException e) {
            throw new IOException("Cannot write " + file + ": " + e.getMessage(), e);
        }
    }

    private static void write(Verdict verdict, XMLStreamWriter xml) throws XMLStreamException {
        String[] name = Literals.printable(verdict.name()).split("/", 2);
        xml.writeCharacters("\n");
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", name[0]);
        xml.writeAttribute("name", name[1]);
        xml.writeAttribute("time", String.format(Locale.ROOT, "%.3f", verdict.nanos() / 1e9));
        if (verdict.failed() || verdict.skipped()) {
            xml.writeStartElement(verdict.failed() ? "failure" : "skipped");
            xml.writeAttribute(
                    "message",
                    String.join("; ", verdict.reason().lines().limit(2).toList()));
            xml.writeCharacters(verdict.failure());
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }
}
