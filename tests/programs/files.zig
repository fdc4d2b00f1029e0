//! Reads, writes and lists files through Zig's standard library. With the argument "escape", tries to leave its folder.
const std = @import("std");

const allocator = std.heap.wasm_allocator;

fn print(comptime format: []const u8, args: anytype) !void {
    try std.fs.File.stdout().writeAll(try std.fmt.allocPrint(allocator, format ++ "\n", args));
}

fn escape(root: std.fs.Dir) !void {
    try root.symLink("../tmp", "out", .{});
    inline for (.{ "../tmp", "data/../../tmp", "out", "out/" }) |path| {
        if (root.openDir(path, .{ .iterate = true })) |_| try print("listed {s}", .{path}) else |_| {}
        if (root.createFile(path ++ "/planted", .{})) |_| try print("wrote in {s}", .{path}) else |_| {}
    }
    try print("done", .{});
}

fn isBefore(_: void, a: []const u8, b: []const u8) bool {
    return std.mem.lessThan(u8, a, b);
}

fn printTree(root: std.fs.Dir) !void {
    var lines: std.ArrayList([]const u8) = .empty;
    var walker = try (try root.openDir(".", .{ .iterate = true })).walk(allocator);
    while (try walker.next()) |entry| {
        try lines.append(allocator, try std.fmt.allocPrint(allocator, "{s} {t}", .{ entry.path, entry.kind }));
    }
    std.mem.sort([]const u8, lines.items, {}, isBefore);
    for (lines.items) |line| try print("{s}", .{line});
}

fn useFiles(root: std.fs.Dir) !void {
    const poem = try root.readFileAlloc(allocator, "data/poem.txt", 1000);
    const deep = try root.makeOpenPath("made/deep", .{});
    try root.writeFile(.{ .sub_path = "made/loud.txt", .data = try std.ascii.allocUpperString(allocator, poem) });
    try std.fs.rename(root, "made/loud.txt", deep, "loud.txt");
    try root.deleteFile("data/stale.txt");

    const log = try root.openFile("data/poem.txt", .{ .mode = .read_write });
    var buffer: [100]u8 = undefined;
    try log.seekFromEnd(0);
    try log.writeAll(buffer[0..try std.fs.File.stdin().readAll(&buffer)]);
    try print("{d} {s}", .{ try log.getPos(), buffer[0..try log.preadAll(buffer[0..5], 2)] });
    log.close();

    const patched = try root.createFile("made/patched", .{ .exclusive = true });
    try patched.pwriteAll("far away", 10);
    try patched.setEndPos(13);
    try print("{d}", .{(try patched.stat()).size});

    try root.symLink("deep/loud.txt", "made/link", .{});
    try print("{s} {d}", .{ try root.readLink("made/link", &buffer), (try root.statFile("made/link")).size });
    if (root.openFile("missing", .{})) |_| {} else |err| try print("{t}", .{err});
    if (root.deleteDir("made")) |_| {} else |err| try print("{t}", .{err});
    try printTree(root);
}

pub fn main() !u8 {
    const args = try std.process.argsAlloc(allocator);
    if (std.mem.eql(u8, args[1], "escape")) {
        try escape(std.fs.cwd());
        return 0;
    }
    try print("{s} {s} {s}", .{ args[1], args[2], try std.process.getEnvVarOwned(allocator, "GREETING") });
    try useFiles(std.fs.cwd());
    try std.fs.File.stderr().writeAll("goodbye\n");
    return 3;
}
